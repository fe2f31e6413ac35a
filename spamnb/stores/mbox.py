"""Split an mbox. Whether a line is a separator depends only on it and what follows it, so a
reader that starts anywhere finds the same messages as one that starts at the top."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.mail.stamp import field_value, header_end
from spamnb.stores.formats import is_field, text_start

LOOKAHEAD = 2048  # a separator and the name of the field after it fit in this

_MONTH = rb"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = (
    rb"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:%b +\d\d?|\d\d? %b \d{4}) +\d\d?:\d\d"
    rb"|%b +\d\d? \d\d:\d\d:\d\d|\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)" % (_MONTH, _MONTH, _MONTH)
)
_SENDER_ALONE = rb"[ \t]*+(?:-|[^\s@]++@\S++|\S++ at [^\s.]++\.\S++|MAILER-DAEMON|nobody)?[ \t\r]*+"
# Thunderbird's "From - " may be followed by a date in any language.
_SEPARATOR = rb"From (?:%b|- .*\d:\d\d.*+|(?>.*?%b).*+)\n(?:>From .*+\n)?[!-9;-~]++[ \t]*+:" % (
    _SENDER_ALONE,
    _DATE,
)


@cache
def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    """Compiled on first use: most runs that read one message need none of them."""
    return re.compile(pattern)


def is_separator(data: bytes, at: int) -> bool:
    return _compiled(_SEPARATOR).match(data, at, at + LOOKAHEAD) is not None


def first_separator(head: bytes) -> int | None:
    """Where the From line at the top of a file starts. There it need not be plausible."""
    at = text_start(head)
    if not head.startswith(b"From ", at):
        return None
    line, _, rest = head[at : at + LOOKAHEAD].partition(b"\n")
    if is_field(line):  # "From : name" is an old way to write the From field
        return None
    if is_field(rest[:200]) or is_separator(head, at):
        return at
    # A damaged first message must not hide all the others.
    return at if head.find(b"\n", at) > 0 and _compiled(_DATE).search(line) else None


def split(chunks: Iterable[bytes], at_separator: bool, stop: float) -> Iterator[bytes | None]:
    """Each entry whose separator starts before offset `stop`, or None for one that is too large.

    Unless the chunks start at a separator, what precedes the first one is another reader's.
    """
    parts: list[bytes] | None = [] if at_separator else None  # None while passing bytes over
    held = offset = 0
    tail = b""
    for chunk in chain(filter(None, chunks), [b""]):
        buffer = tail + chunk
        decided = max(len(buffer) - LOOKAHEAD, 0) if chunk else len(buffer)
        start = 0
        for at in separators(buffer, decided):
            if parts is not None:
                fits = held + at - start <= MAX_MESSAGE_BYTES
                yield b"".join([*parts, buffer[start:at]]) if fits else None
            if offset + at >= stop:
                return
            parts, held, start = [], 0, at
        if parts is not None:
            parts.append(buffer[start:decided])
            held += decided - start
            if held > MAX_MESSAGE_BYTES:
                parts = None
                yield None
        tail = buffer[decided:]
        offset += decided
        if parts is None and offset >= stop:
            return
    if parts is not None:
        yield b"".join(parts)


def separators(buffer: bytes, decided: int) -> Iterator[int]:
    """The separators that follow a line ending before offset `decided`."""
    at = 0
    while at := buffer.find(b"\nFrom ", at, decided + 5) + 1:
        if is_separator(buffer, at):
            yield at


def open_entry(entry: bytes) -> tuple[bytes, bytes]:
    """The separator line, and the message as it was before the mbox took it."""
    start = entry.find(b"\n") + 1
    blank = 1 if entry.endswith(b"\n\n") else 2 if entry.endswith(b"\n\r\n") else 0
    raw = entry[start : len(entry) - blank]
    if b">F" in raw:  # a shorter needle is much quicker to seek
        raw = _compiled(rb"\n>(?=>*+From )").sub(b"\n", raw)
    return entry[:start], raw


def delivery_time(separator: bytes, raw: bytes) -> float | None:
    """When an entry arrived, in seconds since 1970: by its From line, or else by the last server."""
    if found := _compiled(_DATE).search(separator):
        return _seconds(separator[found.start() :])
    received = field_value(raw[: header_end(raw)], b"Received")
    return _seconds(received.rpartition(b";")[2]) if received else None


def _seconds(text: bytes) -> float | None:
    """A date without a zone is taken for UTC."""
    from email.utils import mktime_tz, parsedate_tz

    date = parsedate_tz(text.decode("latin-1"))
    try:
        return float(mktime_tz(date)) if date else None
    except (ValueError, OverflowError):
        return None
