"""HTML gives the words that a browser shows, with a marker for each trick."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from tests.support import mail


def bag_of(html):
    return tokenize(Message(mail(html, Content_Type="text/html; charset=utf-8")))


def read(html):
    bag = bag_of(html)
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
        '<p style="d\\69 splay:none">PAD</p>',
        '<p style="display&colon;none;display:nonsense">PAD</p>',
        '<p style="display:none !important;display:block">PAD</p>',
        "<p style=\"display:none;font-family:';display:block;'\">PAD</p>",
        '<p style="color:hsl(0 0% 100%)">PAD</p>',
        '<p style="font:0/0 serif">PAD</p>',
        '<p style="font-size:40%"><b style="font-size:.3em">PAD</b></p>',
        "<style>kbd{display:none}</style><kbd>PAD</kbd>",
        "<style>body div > .a.b{opacity:0}</style><div><p class='b a'>PAD</p></div>",
        "<style>[data-x]{display:none}</style><p data-x>PAD</p>",
        "<style>@media screen{#a{display:none} .a{display:block}}</style><p id=a class=a>PAD</p>",
        "<style>.a{height:0} .b{overflow:hidden}</style><p class='a b'>PAD</p>",
        "<style>td{background:#123;color:#123}</style><table><tr><td>PAD</table>",
        "<p><font color=white></p>PAD</font>",
        "<span hidden><div></span>PAD</div></span>",
        "<template>PAD</template>",
        '<p style="transform: scale(0)">PAD</p>',
        '<p style="position:absolute;clip:rect(1px, 1px, 1px, 1px)">PAD</p>',
    ],
)
def test_hidden_text_gives_only_a_marker(hiding):
    words, marks = read(f"{hiding} <p>Shown</p>")
    assert words == "shown"
    assert b"disguise:hidden-text" in marks
    assert bag_of(f"{hiding} <p>Shown</p>").hidden == [b"pad"]


@pytest.mark.parametrize(
    "html",
    [
        '<div style="margin-left:-600px;padding-left:600px">Sale</div>',
        "<style>@media (max-width:600px){.a{display:block !important}}</style>"
        '<p class=a style="display:none">Sale</p>',
        "<style>@media (min-width:9px){.a{display:none}}</style><p class=a>Sale</p>",
        '<style media="(min-width:9px)">.a{display:none}</style><p class=a>Sale</p>',
        "<style>kbd:first-child{display:none}</style><kbd>Sale</kbd>",
        "<style>img + div{display:none}</style><img><div>Sale</div>",
        "<style>i::before{content:'Sale'}</style><i></i>",
        '<p style="color:var(--ink)">Sale</p>',
        '<p style="transform:scale(.01)">Sale</p>',
        '<p style="color:#fff;background:url(a.png)">Sale</p>',
        "<!--[if mso]><xml><o:Pixels>96</o:Pixels></xml><p>Sale</p><![endif]-->",
        "<details>Sale</details>",
        "<textarea><!-- Sale --></textarea>",
        "<input value=Sale><input type=hidden value=secret>",
        "<svg><style><p>Sale</style></svg>",
    ],
)
def test_text_that_only_some_programs_show_is_doubtful(html):
    bag = bag_of(f"{html} <div>today</div>")
    assert (bag.words, bag.doubtful, bag.hidden) == ([b"today"], [b"sale"], ())


@pytest.mark.parametrize(
    "showing",
    [
        '<p style="font-size:.1in">Sale</p>',
        "<style>.a{color:#fff}</style><table><tr><td bgcolor=navy class=a>Sale</table>",
        "<style>.a{color:#fff} .b{background:#036}</style><div class=b><p class=a>Sale</p></div>",
        "<style>.b p{display:none} @media print{p{display:none}}</style><p>Sale</p>",
        "<style>p:hover{color:#fff}</style><p>Sale</p>",
        "<p hidden>pad<p>Sale",
        "<ul><li hidden>pad<li>Sale</ul>",
        "<table><tr><td><font color=white>pad<td>Sale</table>",
        '<td style="font-size:0"><div style="font-size:13px">Sale</div></td>',
        '<a ="x>Sale<b ">',
        "<!-->Sale<!-- -->",
        "<title><!--</title>Sale<!-- -->",
        "<bdo dir=rtl>elaS</bdo>",
        '<p style="unicode-bidi:bidi-override;direction:rtl">elaS</p>',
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
        pytest.param(f"&#{'0' * 5000}80;ills", "entities", id="long-entity"),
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


def test_a_hidden_space_does_not_split_a_word():
    assert read('Pi<b style="font-size:0"> </b>lls')[0] == "pills"


def test_a_word_that_is_partly_doubtful_is_also_read_whole():
    assert b"pills" in bag_of('P<b style="color:var(--ink)">il</b>ls').hidden


def test_earlier_mail_does_not_change_how_a_costly_page_is_read():
    page = "".join(f'<b style="color:#{n:06x}">w{n} </b>' for n in range(3500))
    first = bag_of(page)
    assert b"w0" in first.words
    assert b"w3499" in first.doubtful
    assert bag_of(page) == first


SYNTAX = """
    < > </ <! <? <!-- --> --!> - " ' = / <a <p <!--> <style> </style> </style <SCRIPT> </script>
    <title> </title> <textarea> </textarea> <xmp> <plaintext> <table> <td> <template> <noscript>
    <iframe> </iframe> <b> </b> </p> </body> <select>
"""
PIECES = [*SYNTAX.split(), " ", "\n", "\v", "\xa0", "<a b=", '<a b="', "<p hidden>"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_no_markup_keeps_from_us_a_word_that_a_full_parser_finds(pieces):
    html = "".join(f"{piece} word{n} " if n % 2 else piece for n, piece in enumerate(pieces))
    tree = LexborHTMLParser(html)
    tree.strip_tags(["style", "script", "title", "iframe"])
    found = re.findall(rb"word\d", tree.text(separator=" ").encode())
    bag = bag_of(html)
    assert set(found) <= {*bag.words, *bag.doubtful, *bag.hidden}


@pytest.mark.parametrize(
    "html",
    [
        '<p style="line-height:0;overflow:hidden">PAD</p>',
        '<div style="overflow:hidden"><p style="font:12px/1px serif">PAD</p></div>',
        '<p style="letter-spacing:-1em">PAD</p>',
        '<p style="max-height:12px;width:12px;overflow:hidden">PAD</p>',
        '<p style="height:2em;overflow:hidden hidden">PAD</p>',
        '<p style="width:12px;overflow:clip">PAD</p>',
    ],
)
def test_squeezed_text_is_doubtful(html):
    bag = bag_of(f"{html}<p>Shown</p>")
    assert (bag.words, bag.doubtful) == ([b"shown"], [b"pad"])


@pytest.mark.parametrize(
    "html",
    [
        '<div style="line-height:0"><p style="line-height:1.4">Shown</p></div>',
        '<p style="letter-spacing:-0.02em;height:12px">Shown</p>',
        '<p style="width:600px;height:100%;overflow:hidden;fill:none">Shown</p>',
        "<svg><path/></svg>Shown",
        "<svg/>Shown",
    ],
)
def test_usual_layout_leaves_text_shown(html):
    assert read(html)[0] == "shown"


def test_hidden_blocks_do_not_run_together():
    bag = bag_of("<p>Hi</p><div hidden><p>one</p></div><div hidden>two</div><p hidden>three</p>")
    assert bag.hidden == [b"one", b"two", b"three"]


def test_an_attribute_adds_no_declaration():
    assert read('<p hidden dir=";display:block">PAD</p><p>Shown</p>')[0] == "shown"


@pytest.mark.parametrize("most_bytes", [0, 50_000_000])
def test_a_template_that_comes_again_gives_its_new_text_and_links(monkeypatch, most_bytes):
    monkeypatch.setattr("spamnb.mail.html.memo._MOST_BYTES", most_bytes)
    template = (
        "<style>.a {{display: {display}}}</style><p class=a>{preview}</p>"
        '<a href="https://{host}/">{caption}</a>'
    )
    for display, preview, host, caption, shown in [
        ("none", "one", "a.example", "two", "two"),
        ("none", "three", "b.example", "four", "four"),
        ("none", "", "c.example", "", ""),
        ("block", "five", "a.example", "six", "five six"),
    ]:
        html = template.format(display=display, preview=preview, host=host, caption=caption)
        words, marks = read(html)
        hosts = {mark for mark in marks if mark.endswith(b".example") and mark[:4] == b"url:"}
        assert (words, hosts) == (shown, {f"url:{host}".encode()} if caption else set())
