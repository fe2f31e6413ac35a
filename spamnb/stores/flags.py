"""The marks that mail programs write into a stored message, told from a sender's imitations.

Every server puts a Received field on top of what the sender wrote. So the marks at the very top of
a header, where Thunderbird and Gmail write theirs, are the store's. mutt, Alpine and Dovecot write
theirs at the end, as a sender can too. Those can only hold a message back from being ham.
"""

import re

from spamnb.mail.stamp import field_value, header_end
from spamnb.stores.marks import DELETED, DRAFT, Marks, junk_mark

UNMARKED = Marks()

_STORES_FIELDS = (
    *(b"x-mozilla-", b"x-account-key:", b"x-uidl:", b"x-gm-thrid:", b"x-gmail-labels:"),
    *(b"status:", b"x-status:", b"x-keywords:", b"x-uid:", b"x-imap:", b"x-imapbase:"),
    *(b"content-length:", b"lines:", b"x-label:"),
)
_FOLDS = (b" ", b"\t")
_MOZILLA_READ, _MOZILLA_REPLIED, _MOZILLA_EXPUNGED = 0x1, 0x2, 0x8
_MOZILLA_IMAP_DELETED = 0x200000
_APPLE_READ, _APPLE_DELETED, _APPLE_REPLIED, _APPLE_DRAFT = 0x1, 0x2, 0x4, 0x40
_APPLE_JUNK, _APPLE_NOT_JUNK = 1 << 24, 1 << 25


def top_fields(raw: bytes) -> bytes:
    """The store's own fields at the start of a message."""
    end = 0
    while raw[end : end + 16].lower().startswith(_STORES_FIELDS) or (
        end and raw.startswith(_FOLDS, end)
    ):
        end = raw.find(b"\n", end) + 1 or len(raw)
    return raw[:end]


def marks_at_top(raw: bytes) -> Marks:
    """The marks that no sender can have written."""
    fields = top_fields(raw)
    if not fields:
        return UNMARKED
    status = _bits(fields, b"X-Mozilla-Status")
    marks = _status_marks(fields) if status is None else _mozilla_marks(fields, status)
    return marks._replace(junk=_junk_mark(fields))


def marks_in_mbox(raw: bytes, as_ham: bool) -> Marks:
    """`as_ham` says that the message lies in a folder of wanted mail."""
    if _is_folder_data(raw):
        return Marks("not mail")
    marks = marks_at_top(raw)
    if not as_ham or b"X-Mozilla-Status:" in top_fields(raw):
        return marks
    header = raw[: header_end(raw)]
    if b"Status:" not in header and b"X-UID:" not in header:
        return marks
    fields = _end_fields(header)
    left_out = marks.left_out
    # The programs that write there never write X-Status or X-Keywords alone.
    if field_value(fields, b"Status") is not None or field_value(fields, b"X-UID"):
        left_out = left_out or _status_marks(fields).left_out
        if _junk_mark(fields) and not marks.junk:
            left_out = left_out or "marked as junk"
    else:
        fields = header
    return marks._replace(left_out=left_out, read=marks.read and _status_marks(fields).read)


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


def _is_folder_data(raw: bytes) -> bool:
    """Whether this is the made-up first message in which an IMAP server keeps its counters."""
    if b"FOLDER INTERNAL DATA" not in raw[:512]:
        return False
    header = raw[: header_end(raw)]
    return bool(field_value(header, b"X-IMAP")) and field_value(header, b"Received") is None


def _end_fields(header: bytes) -> bytes:
    """The fields at the end of a header that look like a store's."""
    lines = header.splitlines(keepends=True)
    start = len(lines)
    for number in reversed(range(len(lines))):
        if lines[number].lower().startswith(_STORES_FIELDS):
            start = number
        elif not lines[number].startswith(_FOLDS):
            break
    return b"".join(lines[start:])


def _mozilla_marks(fields: bytes, status: int) -> Marks:
    status2 = _bits(fields, b"X-Mozilla-Status2") or 0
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


def _bits(fields: bytes, name: bytes) -> int | None:
    try:
        return int(field_value(fields, name) or b"", 16)
    except ValueError:
        return None
