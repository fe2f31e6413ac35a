"""HTML gives the words that a browser shows, with a marker for each trick."""

import pytest

from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from tests.support import mail


def read(html):
    bag = tokenize(Message(mail(html, Content_Type="text/html; charset=utf-8")))
    return b" ".join(bag.words).decode(), set(bag.marks)


@pytest.mark.parametrize(
    "hiding",
    [
        "<style>.a{color:#fff}</style><div class=a>PAD</div>",
        "<table bgcolor=red><tr><td><font color=red>PAD</font></table>",
        '<p style="color:snow">PAD</p>',
        '<p style="color:rgba(0,0,0,0.0)">PAD</p>',
        '<p style="color:#00000000">PAD</p>',
        '<style>.a{display:block}</style><div class=a style="display:none">PAD</div>',
        '<div style="color:#fff"><a name=x>PAD</a></div>',
        '<p style="margin-left:-9999px">PAD</p>',
        '<p style="max-height:0;overflow-y:hidden">PAD</p>',
        '<p style="display:/**/none">PAD</p>',
    ],
)
def test_hidden_text_gives_only_a_marker(hiding):
    words, marks = read(f"{hiding} <p>Shown</p>")
    assert words == "shown"
    assert b"disguise:hidden-text" in marks


@pytest.mark.parametrize(
    "showing",
    [
        '<p style="font-size:.1in">Sale</p>',
        "<style>.a{color:#fff}</style><table><tr><td bgcolor=navy class=a>Sale</table>",
        "<style>.a{color:#fff} .b{background:#036}</style><div class=b><p class=a>Sale</p></div>",
    ],
)
def test_text_that_shows_is_kept(showing):
    assert read(f"{showing} <p>today</p>")[0] == "sale today"


@pytest.mark.parametrize("beside", ["", "<b>S</b>hop "], ids=["alone", "beside-a-word-with-tags"])
@pytest.mark.parametrize(
    "html",
    [
        "<nav>one</nav><main>two</main>",
        "<SECTION>one</SECTION><SECTION>two</SECTION>",
        "<table><tr><td>one</td><td>two</td></table>",
        "one<br>two",
        '<span style="display:block">one</span><span style="display:block">two</span>',
        "<style>.m{display:block}</style><a class=m>one</a><a class=m>two</a>",
        "<a href=a>one</a><img src=x><a href=b>two</a>",
    ],
)
def test_blocks_end_words(html, beside):
    assert read(beside + html)[0] == ("shop " if beside else "") + "one two"


@pytest.mark.parametrize(
    ("html", "marker"),
    [
        ("Pi<style></style>lls", "split-word"),
        ('Pi<div style="display:inline"></div>lls', "split-word"),
        ("Pi<p-x></p-x>lls", "split-word"),
        ("Pi<!-- a > b -->lls", "split-word"),
        ("Pi<!x>lls", "split-word"),
        ("Pi<b><i></i></b>lls", "split-word"),
        ("Pi<o:p></o:p>lls", "split-word"),
        ('Pi<div style="display:none">xx</div>lls', "hidden-text"),
        ("&#80&#105lls", "entities"),
    ],
)
def test_tags_and_entities_do_not_split_a_word(html, marker):
    words, marks = read(html)
    assert words == "pills"
    assert f"disguise:{marker}".encode() in marks


@pytest.mark.parametrize(
    "filler", ["<!-- " + "x" * 3000 + "-->", "<i></i>" * 30, "<b><!-- -->"], ids=len
)
def test_any_amount_of_markup_leaves_a_word_whole(filler):
    assert read(f"Pi{filler}lls")[0] == "pills"
