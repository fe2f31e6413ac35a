import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.mail.identity import digest
from spamnb.mail.stamp import BOM, stamp

MAIL = b"From: a@example.com\nSubject: two words\nMessage-ID: <1@example.com>\n\nFrom here\non\n"

SAME = {
    "CRLF": MAIL.replace(b"\n", b"\r\n"),
    "CR": MAIL.replace(b"\n", b"\r"),
    "quoted": MAIL.replace(b"\nFrom ", b"\n>>From "),
    "From line": b"From a@example.com Mon Jan  3 10:00:00 2022\n" + MAIL,
    "blank lines": b"\n" + MAIL + b"\n\n",
    "no final newline": MAIL[:-1],
    "refolded": MAIL.replace(b"two words", b"two\n\twords"),
    "name's case": MAIL.replace(b"Message-ID", b"Message-Id"),
    "BOM": BOM + MAIL,
    "UTF-16": MAIL.decode().encode("utf-16"),
    "stamped": stamp(MAIL, b"X-Spamnb", b"ham"),
    "bookkeeping": MAIL.replace(b"\n\n", b"\nStatus: RO\nX-Keywords: a\n b\n\n"),
}


@pytest.mark.parametrize("change", SAME)
def test_same_message(change):
    assert digest(SAME[change]) == digest(MAIL)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"on\n", b"off\n"),
        (b"two", b"three"),
        (b"<1", b"<2"),
        (b"a@", b"b@"),
        (b"\n\n", b"\nhi\n\n"),
    ],
)
def test_different_message(old, new):
    assert digest(MAIL.replace(old, new)) != digest(MAIL)


def test_body_without_its_blank_line_counts():
    assert digest(b"Subject: a\none\n") != digest(b"Subject: a\ntwo\n")


@settings(derandomize=True, deadline=None)
@given(st.binary())
def test_any_body_survives_delivery(body):
    raw = b"Subject: a\n\n" + body
    delivered = stamp(raw.replace(b"\n", b"\r\n"), b"X-Spamnb", b"ham")
    assert digest(delivered) == digest(raw)
    assert len(digest(body)) == 16
