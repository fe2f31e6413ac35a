"""Take messages out of their wrapping (compression, mbox, .emlx), and heed their flags."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from spamnb.errors import UnreadableMailError
from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.mail.stamp import header_end
from spamnb.stores import compression, flags, formats, mbox
from spamnb.stores.files import GMAIL, READ_ONLY, SINGLE, UNREAD
from spamnb.stores.formats import HEAD_BYTES

_NO_END = float("inf")


class Stored(NamedTuple):
    raw: bytes
    label: str | None
    envelope: bytes  # the From line that came before the message, if any


class Skipped(NamedTuple):
    reason: str
    refused: bool  # the user should hear of it by name
    digest: bytes = b""  # of unread mail, which may be a message that was moved out of Junk


_NOT_MAIL = Skipped("not mail", False)
_TOO_LARGE = Skipped(
    f"larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB; remove its attachments", True
)


def unwrap_all(
    chunks: Iterator[bytes], label: str | None, rule: str, keep_flagged: bool = False
) -> Iterator[Stored | Skipped]:
    """Anything that is read from its first byte to its last, compressed or not."""
    try:
        head = _gather(b"", chunks, HEAD_BYTES)
        decompressor = None
        if head.startswith(compression.MAGIC):
            decompressor = compression.Decompressor(head, chunks)
            chunks = decompressor.chunks()
            head = _gather(b"", chunks, HEAD_BYTES)
        first = mbox.first_separator(head)
        if first is None or rule.startswith(SINGLE):
            if first is not None or formats.is_mail(head[formats.emlx_start(head) :]):
                head = _gather(head, chunks, MAX_MESSAGE_BYTES + 1)
            yield unwrap_single(head, label, rule, keep_flagged)
            return
        for count, entry in enumerate(mbox.split(chain([head[first:]], chunks), True, _NO_END)):
            if decompressor:
                decompressor.check_count(count)
            yield unwrap_entry(entry, label, rule)
    except UnreadableMailError as error:
        yield Skipped(str(error), True)


def unwrap_single(
    data: bytes, label: str | None, rule: str, keep_flagged: bool = False
) -> Stored | Skipped:
    if len(data) > MAX_MESSAGE_BYTES:
        return _TOO_LARGE
    raw, plist = formats.without_emlx(data)
    envelope = b""
    if (first := mbox.first_separator(raw)) is not None:
        start = raw.find(b"\n", first) + 1
        envelope, raw = raw[first:start], raw[start:]
    elif not formats.is_mail(raw):
        if advice := formats.foreign_format(data):
            return Skipped(advice, True)
        return _NOT_MAIL if data else Skipped("empty", False)
    if plist and not keep_flagged and (reason := flags.reason_in_plist(plist, READ_ONLY in rule)):
        return _left_out(raw, reason)
    if UNREAD in rule:
        return _left_out(raw, flags.UNREAD)
    if READ_ONLY in rule or GMAIL in rule:
        return _by_header(raw, label, envelope, rule)
    return Stored(raw, label, envelope)


def unwrap_entry(entry: bytes | None, label: str | None, rule: str) -> Stored | Skipped:
    if entry is None:
        return _TOO_LARGE
    envelope, raw = mbox.open_entry(entry)
    return _by_header(raw, label, envelope, rule)


def _gather(head: bytes, chunks: Iterator[bytes], size: int) -> bytes:
    """At least `size` bytes, if there are that many."""
    parts, held = [head] if head else [], len(head)
    while held < size and (chunk := next(chunks, b"")):
        parts.append(chunk)
        held += len(chunk)
    return b"".join(parts)


def _by_header(raw: bytes, label: str | None, envelope: bytes, rule: str) -> Stored | Skipped:
    header = raw[: header_end(raw)]
    if GMAIL in rule:
        label, reason = flags.class_by_gmail_labels(header)
    else:
        reason = flags.reason_in_header(header, READ_ONLY in rule)
    return _left_out(raw, reason) if reason else Stored(raw, label, envelope)


def _left_out(raw: bytes, reason: str) -> Skipped:
    from spamnb.mail.identity import digest

    return Skipped(reason, False, digest(raw) if reason == flags.UNREAD else b"")
