import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.mail.stamp import BOM, header_end, stamp
from spamnb.mail.verdicts import delivered_verdict

OURS = b"X-Spamnb: spam\n"
FROM = b"From a@example.com Mon Jan  3 10:00:00 2022\n"


def stamped(raw):
    return stamp(raw, b"X-Spamnb", b"spam")


CASES = {
    "plain": (b"To: a\n\nhi\n", OURS + b"To: a\n\nhi\n"),
    "From line": (FROM + b"To: a\n\nhi\n", FROM + OURS + b"To: a\n\nhi\n"),
    "empty": (b"", OURS),
    "no header": (b"\nX-Spamnb: ham\n", OURS + b"\nX-Spamnb: ham\n"),
    "no final newline": (b"To: a\n\nhi", OURS + b"To: a\n\nhi"),
    "indented first line": (b" a\n\tb\nTo: a\n", b" a\n\tb\n" + OURS + b"To: a\n"),
    "BOM": (BOM + b"To: a\n b\n\nhi", BOM + b"To: a\n b\n" + OURS + b"\nhi"),
    "forged": (b"x-SPAMNB : ham\n more\nTo: a\nX-Spamnb:\n\nhi", OURS + b"To: a\n\nhi"),
    "forged last": (b"To: a\nX-Spamnb: ham", OURS + b"To: a\n"),
    "forged after BOM": (BOM + b"X-Spamnb: ham\n\nX-Spamnb: a", OURS + b"\nX-Spamnb: a"),
    "forged twice": (b"X-Spamnb: a\n" + BOM + b"X-Spamnb: b\nTo: a\n", OURS + b"To: a\n"),
    "longer name": (b"X-Spamnb-Id: 1\n", OURS + b"X-Spamnb-Id: 1\n"),
    "quoted in body": (b"To: a\n\nX-Spamnb: ham\n\nb", OURS + b"To: a\n\nX-Spamnb: ham\n\nb"),
}


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("case", CASES)
def test_stamp(case, newline):
    raw, expected = CASES[case]
    if raw:
        raw, expected = raw.replace(b"\n", newline), expected.replace(b"\n", newline)
    assert stamped(raw) == expected


def test_line_ending_is_the_headers_and_not_the_from_lines():
    assert stamped(FROM + b"To: a\r\n") == FROM + b"X-Spamnb: spam\r\nTo: a\r\n"


def test_forgery_behind_a_line_that_procmail_does_not_take_for_blank():
    assert stamped(b"To: a\n\r\nX-Spamnb: ham\n\nhi\n") == OURS + b"To: a\n\r\n\nhi\n"


def test_crlf_body_under_an_lf_field_is_untouched():
    raw = b"Return-Path: <>\nTo: a\r\n\r\nX-Spamnb: ham\r\n\n"
    assert stamped(raw) == OURS + raw


def test_message_in_cr_lines_is_not_removed_with_its_forgery():
    assert stamped(b"X-Spamnb: ham\rTo: a\r\rhi\r") == OURS + b"To: a\r\rhi\r"


@pytest.mark.parametrize(
    ("raw", "end"),
    [
        (b"", 0),
        (b"\r\na", 0),
        (b"a\n\nb", 2),
        (b"a\r\n\r\nb\n\n", 3),
        (b"a\n\r\nb\n\n", 2),
        (b"a", 1),
    ],
)
def test_header_end(raw, end):
    assert header_end(raw) == end


@pytest.mark.parametrize(
    ("raw", "verdict"),
    [
        (b"To: a\r\nx-spamnb:\r\n Ham; log-odds=-1\r\n", "ham"),
        (b"X-Bogosity: Spam, tests=bogofilter\n", "spam"),
        (b"X-Bogosity: Spam\nX-Spamnb: unsure; reason=x\n", "spam"),
        (b"To: a\n\nX-Spamnb: spam\n", None),
        (b"X-Spamnb: ;\n", None),
    ],
)
def test_delivered_verdict(raw, verdict):
    assert delivered_verdict(raw) == verdict


FRAGMENTS = st.sampled_from([FROM, BOM, b"To: a", b"\n", b"\r\n", b"\r", b" "]) | st.binary()
FORGERIES = st.sampled_from([b"X-Spamnb: ham\n", b"x-spamnb :ham"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(FRAGMENTS).map(b"".join))
def test_output_minus_our_header_is_the_input(raw):
    assert re.subn(rb"X-Spamnb: spam\r?\n", b"", stamped(raw)) == (raw, 1)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(FRAGMENTS | FORGERIES).map(b"".join))
def test_ours_is_the_only_verdict_left(raw):
    out = stamped(raw)
    assert len(re.findall(rb"(?im)^x-spamnb[ \t]*:", out[: header_end(out)])) == 1
    assert delivered_verdict(out) == "spam"
