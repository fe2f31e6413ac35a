"""Data sets of labelled texts: CSV and TSV files, and folders of plain text."""

import csv
import gzip
import io
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.errors import BadInputError
from spamnb.mail.message import Message
from spamnb.parallel.workers import Workers
from spamnb.stores.omissions import Omissions
from spamnb.stores.sources import Sources
from spamnb.stores.texts.options import TextOptions
from spamnb.stores.texts.wrapping import text_message
from spamnb.training.corpus import read_all
from tests.evaluation.mailboxes import text
from tests.support import spamnb, status, verdicts

ROWS = [
    ("ham", 'Café at 5, "maybe"; bring £3'),
    ("spam", "Win a prize now"),
    ("ham", "See you soon"),
    ("spam", "Free entry, reply YES"),
]


def table(rows, **dialect):
    written = io.StringIO()
    csv.writer(written, **dialect).writerows(rows)
    return written.getvalue()


def read(path, omissions=None, classes=(), **options):
    """Each message's label and text."""
    store = Sources([str(path)], texts=TextOptions(**options)).store(classes)
    found = read_all(store, lambda stored: stored, omissions or Omissions(), Workers(1))
    return [(each.standing.label, "".join(Message(each.raw).texts).strip()) for _, each in found]


def saved(folder, content, name="texts.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def flagged(spam=1, ham=0):
    return [(words, spam if label == "spam" else ham) for label, words in ROWS]


USUAL = table([("Category", "Message"), *ROWS])
SHAPES = {
    "named": USUAL,
    "no header": table(ROWS),
    "unknown names": table([("Art", "Nachricht"), *ROWS]),
    "empty columns": table([(*row, "", "", "") for row in [("v1", "v2"), *ROWS]]),
    "tabs": table([("label", "text"), *ROWS], delimiter="\t"),
    "semicolons": "sep=;\n" + table([("label", "text"), *ROWS], delimiter=";"),
    "flags": table([("text", "spam"), *flagged()]),
    "flags, no header": table(flagged("1.0", "0.0")),
    "flags under an unknown name": table([("Nachricht", "spam"), *flagged(True, False)]),
    "flags for ham": table([("text", "is_ham"), *flagged(0, 1)]),
    "a column named spam": table([("spam", "text"), *ROWS]),
    "two that agree": table(
        [("", "label", "text", "label_num")]
        + [(n, label, words, int(label == "spam")) for n, (label, words) in enumerate(ROWS)]
    ),
    "other flags": table([("urls", "body", "label"), *((1, *row) for row in flagged())]),
    "identifiers": table((f"id{n}", *row) for n, row in enumerate(ROWS)),
    "titles": "Texts of 2024\nVersion,1\n\n" + USUAL + "\n,\n",
    "capitals and spaces": table((f" {label.upper()} ", words) for label, words in ROWS),
    "unquoted commas": table(ROWS).replace('"Free entry, reply YES"', "Free entry, reply YES"),
    "old line ends": USUAL.replace("\r\n", "\r"),
    "typeset": USUAL.replace('""maybe""', "“maybe”").replace("a prize", "a\xa0prize"),
    "windows-1252": USUAL.encode("cp1252"),
    "utf-16": USUAL.encode("utf-16"),
    "byte order mark": USUAL.encode("utf-8-sig"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_table_is_read_as_it_comes(shape, tmp_path):
    assert read(saved(tmp_path, SHAPES[shape])) == ROWS


@pytest.mark.parametrize("closed", ["", '"'])
def test_a_quotation_mark_in_an_unquoted_tsv_swallows_no_rows(closed, tmp_path):
    rows = [("ham", '"So it starts'), ("spam", "Win now"), ("ham", f"so it ends{closed}")]
    content = "".join(f"{label}\t{words}\n" for label, words in rows)
    assert read(saved(tmp_path, content, "no-suffix")) == rows


@given(
    st.lists(st.text('ab ,;\t|"\né', min_size=1).map("x {} y".format), min_size=2, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_texts_survive_any_dialect(tmp_path_factory, texts, separator, quoting):
    rows = [(("ham", "spam")[number % 2], words) for number, words in enumerate(texts)]
    content = table([("label", "text"), *rows], delimiter=separator, quoting=quoting)
    assert read(saved(tmp_path_factory.getbasetemp(), content)) == rows


@pytest.mark.parametrize(
    ("content", "cause", "options"),
    [
        (
            table([("kind", "first", "second"), *((*row, "some note") for row in ROWS)]),
            r"texts could be in column 2 \(first\) or column 3 \(second\).*--text-column",
            {"text_column": "First"},
        ),
        (
            table(
                [
                    ("text", "kind", "has_url"),
                    *((words, f"{label}my", int(label == "spam")) for label, words in ROWS),
                ]
            ),
            r"labels could be in column 2 \(kind\) or column 3",
            {"label_column": "has_url"},
        ),
        (
            table((words, "ham", label) for label, words in ROWS),
            "labels could be in column 2 or column 3.*--label-column",
            {"label_column": "3"},
        ),
        (
            table([("label", "text", "junk"), *(("news", *row) for row in flagged())]),
            'line 2 the label "news".*--label-column',
            {"label_column": "junk"},
        ),
    ],
)
def test_an_unclear_table_names_the_cause_and_the_option_that_helps(
    tmp_path, content, cause, options
):
    path = saved(tmp_path, content)
    with pytest.raises(BadInputError, match=cause):
        read(path)
    assert read(path, **options) == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("label,text\n", "no rows"),
        (table([("text", "label"), *flagged(2, 1) * 3]), 'the label "2"'),
        (table([("text", "label"), *flagged(2, 1)]), 'the label "2"'),
        (table([("a", "b"), ("1.5", "1"), ("2.5", "0")]), "no texts"),
        ('label,text\nham,"never closed\nspam,Win now\n', "line 2"),
        (b"PK\x03\x04 a workbook", "save the table as CSV"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused(tmp_path, content, cause):
    with pytest.raises(BadInputError, match=f"texts.csv: .*{cause}"):
        read(saved(tmp_path, content))


def test_a_row_with_a_strange_label_is_named_and_left_out(tmp_path):
    path, omissions = saved(tmp_path, USUAL + "spma,Win more\nham,\n"), Omissions()
    assert read(path, omissions) == ROWS
    assert omissions.refused == [
        (f"{path}:6", 'the label "spma" is neither ham nor spam; correct it')
    ]
    assert omissions.skipped["empty"] == 1


def test_a_compressed_table(tmp_path):
    assert read(saved(tmp_path, gzip.compress(USUAL.encode()), "texts.csv.gz")) == ROWS


def test_a_subject_column_is_the_subject(tmp_path):
    path = saved(tmp_path, table([("Subject", "Message", "Spam/Ham"), ("Big news", "Hi", "spam")]))
    tokens = spamnb("tokens", f"{path}:2").stdout.split()
    assert b"subject:news" in tokens and b"hi" in tokens


def test_further_classes(tmp_path):
    path = saved(tmp_path, USUAL + "Work,The minutes\n")
    assert read(path, classes=["work"]) == [*ROWS, ("work", "The minutes")]


def test_no_text_becomes_a_header():
    message = Message(text_message("From: a@b.example\n\nHi", "Hello\nContent-Type: image/png"))
    assert list(message.headers) == ["subject", "content-type"]
    assert message.texts[0].split() == ["From:", "a@b.example", "Hi"]


def test_a_table_plain_texts_and_mail_teach_the_same(tmp_path):
    rows = [(label, text(label, number)) for number in range(15) for label in ("ham", "spam")]
    for number, (label, words) in enumerate(rows):
        for kind, content in (("plain", words.encode("utf-16")), ("mail", text_message(words))):
            (tmp_path / kind / label).mkdir(parents=True, exist_ok=True)
            (tmp_path / kind / label / f"{number}.txt").write_bytes(content)
    (tmp_path / "plain/ham/picture.png").write_bytes(b"\x89PNG\0\0\0\rIHDR")
    path, unseen = saved(tmp_path, table(rows)), text("spam", "unseen")
    scores = set()
    for number, named in enumerate(
        (
            [path],
            [tmp_path / "mail"],
            ["--text", tmp_path / "plain"],
            ["--text", "--spam", tmp_path / "plain/spam", "--ham", tmp_path / "plain/ham"],
        )
    ):
        model = tmp_path / f"model{number}"
        spamnb("train", *named, "--model", model)
        assert status(model)["messages"] == {"ham": 15, "spam": 15}
        scores.add(verdicts(model, "--text", unseen)[0]["log_odds"])
    explained = json.loads(spamnb("explain", "--json", "--text", unseen, "--model", model).stdout)
    assert scores == {explained["log_odds"]}
    assert [each["source"] for each in verdicts(model, path)] == [
        f"{path}:{n}" for n in range(1, 31)
    ]
    assert spamnb("tokens", f"{path}:2").stdout == spamnb("tokens", "--text", rows[1][1]).stdout
    assert json.loads(spamnb("evaluate", "--json", path).stdout)["scored"] == 30


def test_a_changed_table_is_read_again(tmp_path):
    path, model = saved(tmp_path, USUAL), tmp_path / "model"
    spamnb("train", path, "--model", model)
    saved(tmp_path, USUAL.replace("ham,See", "spam,See") + "spam,One more\n")
    spamnb("train", path, "--model", model)
    assert status(model)["messages"] == {"ham": 1, "spam": 4}


def test_a_labelled_table_is_not_taken_as_all_spam(tmp_path):
    path = saved(tmp_path, USUAL, "spam.csv")
    done = spamnb("train", "--spam", path, "--model", tmp_path / "model", code=os.EX_DATAERR)
    assert b"without --spam" in done.stderr
