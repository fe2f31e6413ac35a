"""Take messages out of their wrapping (compression, mbox, .emlx), and heed their flags."""

from collections.abc import Iterator
from itertools import chain

from spamnb.errors import UnreadableMailError
from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.stores import compression, flags, formats, mbox
from spamnb.stores.formats import HEAD_BYTES
from spamnb.stores.mail_file import Holds, MailFile
from spamnb.stores.marks import Marks, Rule
from spamnb.stores.store import Skipped, Stored

_NO_END = float("inf")
_NOT_MAIL = Skipped("not mail", False)
_TOO_LARGE = Skipped(
    f"larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB; remove its attachments", True
)


def unwrap_all(chunks: Iterator[bytes], file: MailFile) -> Iterator[Stored | Skipped]:
    """Anything that is read from its first byte to its last, compressed or not."""
    try:
        head = _gather(b"", chunks, HEAD_BYTES)
        decompressor = None
        if head.startswith(compression.MAGIC):
            decompressor = compression.Decompressor(head, chunks)
            chunks = decompressor.chunks()
            head = _gather(b"", chunks, HEAD_BYTES)
        first = mbox.first_separator(head)
        if first is None or file.holds is Holds.ONE:
            if first is not None or formats.is_mail(head[formats.emlx_start(head) :]):
                head = _gather(head, chunks, MAX_MESSAGE_BYTES + 1)
            yield unwrap_single(head, file)
            return
        may_be_forged = flags.admits_forged_entries(head[first:])
        for count, entry in enumerate(mbox.split(chain([head[first:]], chunks), True, _NO_END)):
            if decompressor:
                decompressor.check_count(count)
            yield unwrap_entry(entry, file, may_be_forged)
    except UnreadableMailError as error:
        yield Skipped(str(error), True)


def unwrap_single(data: bytes, file: MailFile) -> Stored | Skipped:
    """All of a file that is one message."""
    if len(data) > MAX_MESSAGE_BYTES:
        return _TOO_LARGE
    raw, plist = formats.without_emlx(data)
    if (first := mbox.first_separator(raw)) is not None:
        raw = raw[raw.find(b"\n", first) + 1 :]
    elif not formats.is_mail(raw):
        if advice := formats.foreign_format(data):
            return Skipped(advice, True)
        return _NOT_MAIL if data else Skipped("empty", False)
    if file.marks is not None:
        marks = file.marks
    elif plist:
        marks = flags.marks_in_plist(plist)
    else:
        marks = flags.marks_at_top(flags.top_fields(raw)) if file.rule.label else flags.UNMARKED
    return _stored(raw, file, file.rule, marks, file.modified)


def unwrap_entry(
    entry: bytes | None, file: MailFile, may_be_forged: bool = False, alone: bool = False
) -> Stored | Skipped:
    """One message of an mbox. `alone` says that the file holds no other."""
    if entry is None:
        return _TOO_LARGE
    separator, raw = mbox.open_entry(entry)
    rule = file.rule
    if rule.takeout:
        from spamnb.stores.takeout import by_labels

        rule, marks = by_labels(raw, rule)
    else:
        marks = flags.marks_in_mbox(raw, rule.label not in (None, "spam"), may_be_forged)
    if alone and file.holds is Holds.ANY:  # an EML file that starts with a From line
        delivered = file.modified
    else:  # only learning needs the time, which is slow to work out
        delivered = mbox.delivery_time(separator, raw) if rule.label else None
    return _stored(raw, file, rule, marks, delivered)


def _gather(head: bytes, chunks: Iterator[bytes], size: int) -> bytes:
    """At least `size` bytes, if there are that many."""
    parts, held = [head] if head else [], len(head)
    while held < size and (chunk := next(chunks, b"")):
        parts.append(chunk)
        held += len(chunk)
    return b"".join(parts)


def _stored(
    raw: bytes, file: MailFile, rule: Rule, marks: Marks, delivered: float | None
) -> Stored | Skipped:
    if marks.left_out:
        return Skipped(marks.left_out, False)
    return Stored(raw, rule.standing(marks, delivered, file.changed))
