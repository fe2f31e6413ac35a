"""The marks that mail programs write into a stored message, told from a sender's imitations.

Every server puts a Received field on top of what the sender wrote. So the marks above the first
one, where Thunderbird and Gmail write theirs, are the store's. mutt, Alpine and Dovecot write theirs
at the header's end, as a sender can too. Those can only hold a message back from being ham.
"""

import re

from spamnb.mail.stamp import field_value, header_end
from spamnb.stores.marks import DELETED, DRAFT, Marks, junk_mark

UNMARKED = Marks()

_FIELDS_AT_THE_END = (
    *(b"status:", b"x-status:", b"x-keywords:", b"x-uid:", b"x-imapbase:", b"x-label:"),
    *(b"content-length:", b"lines:"),
)
_MARKED_AS_JUNK = "marked as junk"
_FOLDS = (b" ", b"\t")
_MOZILLA_READ, _MOZILLA_REPLIED, _MOZILLA_EXPUNGED = 0x1, 0x2, 0x8
_MOZILLA_IMAP_DELETED = 0x200000
_APPLE_READ, _APPLE_DELETED, _APPLE_REPLIED, _APPLE_DRAFT = 0x1, 0x2, 0x4, 0x40
_APPLE_JUNK, _APPLE_NOT_JUNK = 1 << 24, 1 << 25


def top_fields(raw: bytes) -> bytes:
    """The part of a header that was written after delivery, or all of it if no server saw it."""
    header = raw[: header_end(raw)]
    received = (b"\n" + header.lower()).find(b"\nreceived:")
    return header if received < 0 else header[:received]


def marks_at_top(top: bytes) -> Marks:
    """The marks among the `top_fields`."""
    if b"Status" not in top and b"-Key" not in top:
        return UNMARKED
    if b"X-Mozilla-Status" in top:
        marks = _mozilla_marks(top)
    elif top.startswith(b"X-Status:") or _has_status(top):
        marks = _status_marks(top)
    else:
        marks = UNMARKED
    return marks._replace(junk=_junk_mark(top))


def admits_forged_entries(head: bytes) -> bool:
    """Whether an mbox that starts so is kept by a program that quotes no From line in a body.

    There a sender can write what looks like a whole further message, with any marks at its top.
    """
    first = head[: header_end(head)]
    signs = (b"\nContent-Length:", b"\nX-IMAP:", b"\nX-IMAPbase:")
    return any(sign in first for sign in signs) and b"X-Mozilla-Status:" not in top_fields(first)


def marks_in_mbox(raw: bytes, as_ham: bool, may_be_forged: bool) -> Marks:
    """`as_ham` says that the message lies in a folder of wanted mail."""
    top = top_fields(raw)
    if b"FOLDER INTERNAL DATA" in top and field_value(top, b"X-IMAP"):
        return Marks("not mail")  # the first entry, in which an IMAP server keeps its counters
    marks = marks_at_top(top)
    if may_be_forged:
        as_junk = _MARKED_AS_JUNK if as_ham and marks.junk else None
        marks = Marks(marks.left_out or as_junk, marks.read)
    if not as_ham or b"X-Mozilla-Status:" in top:
        return marks
    rest = raw[len(top) : header_end(raw)]
    if b"Status:" not in rest and b"X-UID:" not in rest:
        return marks
    end = _end_fields(rest)
    if not _has_status(end):
        return marks._replace(read=marks.read and _status_marks(rest).read)
    doubted = _status_marks(end)
    as_junk = _MARKED_AS_JUNK if _junk_mark(end) and marks.junk is None else None
    left_out = marks.left_out or doubted.left_out or as_junk
    return marks._replace(left_out=left_out, read=marks.read and doubted.read)


def marks_in_plist(plist: bytes) -> Marks:
    """Those of an .emlx file."""
    found = re.search(rb"<key>flags</key>\s*<integer>(\d{1,20})<", plist)
    flags = int(found[1]) if found else _APPLE_READ
    junk, not_junk = bool(flags & _APPLE_JUNK), bool(flags & _APPLE_NOT_JUNK)
    return Marks(
        DELETED if flags & _APPLE_DELETED else DRAFT if flags & _APPLE_DRAFT else None,
        read=bool(flags & _APPLE_READ),
        replied=bool(flags & _APPLE_REPLIED),
        junk=None if junk == not_junk else junk,
    )


def _has_status(fields: bytes) -> bool:
    """The programs that write X-Status write one of these two with it."""
    return any(field_value(fields, name) is not None for name in (b"Status", b"X-UID"))


def _end_fields(header: bytes) -> bytes:
    """The fields at the end of a header that look like a store's."""
    lines = header.splitlines(keepends=True)
    start = len(lines)
    for number in reversed(range(len(lines))):
        if lines[number].lower().startswith(_FIELDS_AT_THE_END):
            start = number
        elif not lines[number].startswith(_FOLDS):
            break
    return b"".join(lines[start:])


def _mozilla_marks(fields: bytes) -> Marks:
    status = _bits(fields, b"X-Mozilla-Status", _MOZILLA_READ)
    status2 = _bits(fields, b"X-Mozilla-Status2", 0)
    deleted = status & _MOZILLA_EXPUNGED or status2 & _MOZILLA_IMAP_DELETED
    return Marks(
        DELETED if deleted else None,
        read=bool(status & _MOZILLA_READ),
        replied=bool(status & _MOZILLA_REPLIED),
    )


def _status_marks(fields: bytes) -> Marks:
    status = field_value(fields, b"Status")
    letters = field_value(fields, b"X-Status") or b""
    if letters.strip(b"ADFT"):  # other programs put words in a field of this name
        letters = b""
    return Marks(
        DELETED if b"D" in letters else DRAFT if b"T" in letters else None,
        read=status is None or b"R" in status,
        replied=b"A" in letters,
    )


def _junk_mark(fields: bytes) -> bool | None:
    value = field_value(fields, b"X-Mozilla-Keys") or field_value(fields, b"X-Keywords") or b""
    return junk_mark(value.decode("latin-1").replace(",", " ").split())


def _bits(fields: bytes, name: bytes, default: int) -> int:
    try:
        return int(field_value(fields, name) or b"", 16)
    except ValueError:
        return default
