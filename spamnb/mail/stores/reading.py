"""Read messages out of files, in pieces that separate processes can take."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import BinaryIO, NamedTuple

from spamnb.errors import UnreadableMailError
from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.mail.stamp import header_end
from spamnb.mail.stores import compression, flags, formats, maildir, mbox
from spamnb.mail.stores.files import BY_CONTENT, GMAIL, READ_ONLY, SINGLE, STREAM, MailFile
from spamnb.mail.stores.formats import HEAD_BYTES

BATCH_BYTES = 2 * 1024 * 1024
BATCH_FILES = 256
_CHUNK_BYTES = 256 * 1024
_NO_END = float("inf")


class Piece(NamedTuple):
    """A whole file, or the messages of an mbox whose separators start in a range of it."""

    file: MailFile
    start: int
    end: int


class Stored(NamedTuple):
    raw: bytes
    label: str | None
    envelope: bytes  # the From line that came before the message, if any


class Skipped(NamedTuple):
    reason: str
    refused: bool  # the user should hear of it by name


NOT_FOUND = Skipped("moved or removed", False)  # also on a cluster's worker that lacks the mount
_NOT_MAIL = Skipped("not mail", False)
_TOO_LARGE = Skipped(
    f"larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB; remove its attachments", True
)


def batches(files: Iterable[MailFile], starts: Mapping[str, int] = {}) -> Iterator[list[Piece]]:
    """Units of work, in order. `starts` says from where to read a file that only grew."""
    batch: list[Piece] = []
    size = 0
    for file in files:
        for piece in _pieces(file, starts.get(file.path, 0)):
            batch.append(piece)
            size += piece.end - piece.start
            if size >= BATCH_BYTES or len(batch) >= BATCH_FILES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def is_stream(file: MailFile) -> bool:
    """A pipe cannot be read by a worker process, nor recognised in a later run."""
    return file.rule.startswith(STREAM)


def read_piece(piece: Piece) -> Iterator[Stored | Skipped]:
    """One item for each message. A bad file gives a Skipped, never an exception."""
    file = piece.file
    try:
        descriptor = _open(file)
        try:
            yield from _read_open(descriptor, piece)
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        yield NOT_FOUND
    except OSError as error:
        yield Skipped(f"cannot be read: {error.strerror}; check the file's permissions", True)


def read_stream(stream: BinaryIO) -> Iterator[Stored | Skipped]:
    """The messages of an mbox, or the one message, on a pipe."""
    return _read_whole(_chunks(stream.read), None, BY_CONTENT)


def one_message(data: bytes) -> bytes:
    """The message in `data`, unwrapped but never split."""
    item = next(_read_whole(iter([data]), None, SINGLE, keep_flagged=True))
    if isinstance(item, Stored):
        return item.raw
    if item.refused:
        raise UnreadableMailError(f"the input cannot be used: {item.reason}")
    raise UnreadableMailError(f"the input is {item.reason}; give a message with its header")


def listed_paths(stream: BinaryIO) -> Iterator[str]:
    """Paths on lines or ended by NUL, each as soon as it is complete."""
    read = getattr(stream, "read1", stream.read)
    pending, separator = b"", b"\n"
    for chunk in _chunks(read):
        if b"\0" in chunk:
            separator = b"\0"
        *paths, pending = (pending + chunk).split(separator)
        if separator == b"\n":
            paths = [path.removesuffix(b"\r") for path in paths]
        yield from map(os.fsdecode, filter(None, paths))
    if pending.strip(b"\r\n"):
        yield os.fsdecode(pending)


def delivery_time(file: MailFile, stored: Stored) -> float | None:
    """When the message arrived, in seconds since 1970, as far as its store tells."""
    if not is_stream(file) and (file.rule.startswith(SINGLE) or _fills_file(file, stored)):
        return file.mtime_ns / 1e9
    return mbox.separator_time(stored.envelope)


def checksum(path: str, size: int) -> bytes:
    """Of the first `size` bytes, since flags are rewritten anywhere; b"" if they are not there."""
    from xxhash import xxh3_128

    state = xxh3_128()
    try:
        with open(path, "rb", buffering=0) as file:
            while size and (chunk := file.read(min(size, _CHUNK_BYTES))):
                state.update(chunk)
                size -= len(chunk)
    except OSError:
        return b""
    return b"" if size else state.digest()


def grew_only(file: MailFile, old_size: int, old_checksum: bytes) -> bool:
    """Whether reading from `old_size` finds all that is new in the file."""
    if is_stream(file) or not old_checksum or not 0 < old_size <= file.size:
        return False
    if file.size > old_size:
        # Anything but a separator here is the rest of a message that was read half written.
        seam = _peek(file.path, old_size - 1)
        at = 1 + formats.text_start(seam[1:])
        if not (
            _is_plain_mbox(file) and seam[at - 1 : at] == b"\n" and mbox.is_separator(seam, at)
        ):
            return False
    return checksum(file.path, old_size) == old_checksum


def _fills_file(file: MailFile, stored: Stored) -> bool:
    """Whether this is an EML file, which may start with a From line, and not an mbox."""
    spare = file.size - len(stored.envelope) - len(stored.raw)
    return not stored.envelope or (0 <= spare < 20 and os.path.isdir(file.folder))


def _pieces(file: MailFile, start: int) -> list[Piece]:
    if start and start >= file.size:
        return []
    if file.size - start <= BATCH_BYTES or not _is_plain_mbox(file):
        return [Piece(file, start, file.size)]
    cuts = range(start, file.size, BATCH_BYTES)
    return [Piece(file, cut, min(cut + BATCH_BYTES, file.size)) for cut in cuts]


def _is_plain_mbox(file: MailFile) -> bool:
    return file.rule.startswith(BY_CONTENT) and (
        mbox.first_separator(_peek(file.path, 0)) is not None
    )


def _peek(path: str, offset: int) -> bytes:
    try:
        with open(path, "rb") as file:
            file.seek(offset)
            return file.read(HEAD_BYTES)
    except OSError:
        return b""  # whoever reads the file reports it


def _open(file: MailFile) -> int:
    try:
        return os.open(file.path, os.O_RDONLY)
    except FileNotFoundError:
        if file.rule.startswith(SINGLE) and (moved := maildir.renamed(file.path)):
            return os.open(moved, os.O_RDONLY)
        raise


def _chunks(read: Callable[[int], bytes]) -> Iterator[bytes]:
    while chunk := read(_CHUNK_BYTES):
        yield chunk


def _read_open(descriptor: int, piece: Piece) -> Iterable[Stored | Skipped]:
    file, start, end = piece
    label, rule = file.label, file.rule
    rest = _chunks(lambda size: os.read(descriptor, size))
    if is_stream(file):
        return _read_whole(rest, label, rule)
    head = os.read(descriptor, min(file.size + 1, HEAD_BYTES))
    complete = len(head) == file.size < HEAD_BYTES  # which spares small files a second read
    first = None if rule.startswith(SINGLE) else mbox.first_separator(head)
    if first is None:
        if start:
            return [Skipped("changed while it was read; run the command again", True)]
        if complete and not head.startswith(compression.MAGIC):
            return [_single(head, label, rule)]
        return _read_whole(chain([head], rest), label, rule)
    if end <= first:
        return []
    if complete and not start and head.find(b"\nFrom ", first) < 0:
        return [_from_mbox(head[first:], label, rule)]  # most often an EML file with a From line
    if start <= first:
        entries = mbox.split(chain([head[first:]], rest), True, end - first)
    else:
        os.lseek(descriptor, start - 1, os.SEEK_SET)  # a separator follows a line ending
        entries = mbox.split(rest, False, end - start + 1)
    return (_from_mbox(entry, label, rule) for entry in entries)


def _read_whole(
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
            yield _single(head, label, rule, keep_flagged)
            return
        for count, entry in enumerate(mbox.split(chain([head[first:]], chunks), True, _NO_END)):
            if decompressor:
                decompressor.check_count(count)
            yield _from_mbox(entry, label, rule)
    except UnreadableMailError as error:
        yield Skipped(str(error), True)


def _gather(head: bytes, chunks: Iterator[bytes], size: int) -> bytes:
    """At least `size` bytes, if there are that many."""
    parts, held = [head] if head else [], len(head)
    while held < size and (chunk := next(chunks, b"")):
        parts.append(chunk)
        held += len(chunk)
    return b"".join(parts)


def _single(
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
    if plist and not keep_flagged and (reason := flags.reason_in_plist(plist)):
        return Skipped(reason, False)
    if READ_ONLY in rule or GMAIL in rule:
        return _by_header(raw, label, envelope, rule)
    return Stored(raw, label, envelope)


def _from_mbox(entry: bytes | None, label: str | None, rule: str) -> Stored | Skipped:
    if entry is None:
        return _TOO_LARGE
    envelope, raw = mbox.open_entry(entry)
    return _by_header(raw, label, envelope, rule)


def _by_header(raw: bytes, label: str | None, envelope: bytes, rule: str) -> Stored | Skipped:
    header = raw[: header_end(raw)]
    if GMAIL in rule:
        label, reason = flags.class_by_gmail_labels(header)
    else:
        reason = flags.reason_in_header(header, READ_ONLY in rule)
    return Skipped(reason, False) if reason else Stored(raw, label, envelope)
