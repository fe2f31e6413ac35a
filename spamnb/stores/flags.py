"""What mail programs write into a stored message: deleted, draft, unread, Gmail's labels."""

import re

from spamnb.mail.stamp import field_value
from spamnb.stores import names

UNREAD = "unread"

_MOZILLA_READ, _MOZILLA_EXPUNGED, _MOZILLA_IMAP_DELETED = 0x1, 0x8, 0x200000
_APPLE_READ, _APPLE_DELETED, _APPLE_DRAFT = 0x1, 0x2, 0x40
_GMAIL_UNREAD = {"unread", "ungelesen", "non lus", "no leídos", "da leggere"}


def reason_in_header(header: bytes, read_only: bool) -> str | None:
    """Why a message in an mbox is left out, if it is."""
    if not read_only and b"-Status" not in header and b"X-IMAP:" not in header:
        return None
    if field_value(header, b"X-IMAP") and b"FOLDER INTERNAL DATA" in header:
        return "not mail"
    mozilla = _bits(header, b"X-Mozilla-Status")
    letters = field_value(header, b"X-Status") or b""
    if letters.strip(b"ADFT"):  # other programs put words in a field of this name
        letters = b""
    if (
        (mozilla or 0) & _MOZILLA_EXPUNGED
        or (_bits(header, b"X-Mozilla-Status2") or 0) & _MOZILLA_IMAP_DELETED
        or b"D" in letters
    ):
        return "deleted"
    if b"T" in letters:
        return "draft"
    if not read_only:
        return None
    if mozilla is not None:
        return None if mozilla & _MOZILLA_READ else UNREAD
    status = field_value(header, b"Status")
    return UNREAD if status is not None and b"R" not in status else None


def reason_in_plist(plist: bytes, read_only: bool) -> str | None:
    """Why an .emlx message is left out, if it is."""
    found = re.search(rb"<key>flags</key>\s*<integer>(\d{1,20})<", plist)
    flags = int(found[1]) if found else _APPLE_READ
    if flags & _APPLE_DELETED:
        return "deleted"
    if flags & _APPLE_DRAFT:
        return "draft"
    return UNREAD if read_only and not flags & _APPLE_READ else None


def gmail_labels(header: bytes) -> set[str] | None:
    """The labels of a Takeout message in lower case, or None without the field."""
    value = field_value(header, b"X-Gmail-Labels")
    if value is None:
        return None
    text = value[:10_000].decode(errors="replace")
    if "=?" in text:
        from contextlib import suppress
        from email.policy import default

        with suppress(ValueError):
            text = str(default.header_factory("X-Gmail-Labels", text))
    labels = re.findall(r'\s*(?:"([^"]*)"|([^,]+))', text)
    return {(quoted or plain).strip().lower() for quoted, plain in labels}


def class_by_gmail_labels(header: bytes) -> tuple[str | None, str | None]:
    """The class of a Takeout message, or else why it is left out."""
    labels = gmail_labels(header)
    if labels is None:
        return None, "no Gmail labels"
    roles = {names.gmail_role(label) for label in labels}
    if names.JUNK in roles:
        return "spam", None
    for role, reason in ((names.TRASH, "deleted"), (names.DRAFTS, "draft"), (names.SENT, "sent")):
        if role in roles:
            return None, reason
    if "chat" in labels:
        return None, "not mail"
    if names.INBOX in roles and labels & _GMAIL_UNREAD:
        return None, UNREAD
    if names.INBOX not in roles and names.JUNK in map(names.role, labels):
        return None, "under a junk label of your own"
    return "ham", None


def _bits(header: bytes, name: bytes) -> int | None:
    try:
        return int(field_value(header, name) or b"", 16)
    except ValueError:
        return None
