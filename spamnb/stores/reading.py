"""Read messages out of files, in pieces that separate processes can take."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import BinaryIO, NamedTuple

from spamnb.errors import UnreadableMailError
from spamnb.stores import compression, flags, maildir, mbox
from spamnb.stores.formats import HEAD_BYTES, peek
from spamnb.stores.mail_file import Holds, MailFile
from spamnb.stores.marks import Marks
from spamnb.stores.store import Skipped, Stored
from spamnb.stores.unwrapping import unwrap_all, unwrap_entry, unwrap_single

BATCH_BYTES = 1024 * 1024
BATCH_FILES = 128
CHUNK_BYTES = 256 * 1024


class Piece(NamedTuple):
    """A whole file, or the messages of an mbox whose separators start in a range of it."""

    file: MailFile
    start: int
    end: int


# Also what a cluster's worker says if it lacks the mount.
_NOT_FOUND = Skipped("moved or removed", False, try_again=True)
_PIPE = MailFile("-", holds=Holds.STREAM)
_SINGLE = MailFile("-", holds=Holds.ONE, marks=Marks())


def batches(starts: Iterable[tuple[MailFile, int]]) -> Iterator[list[Piece]]:
    """Units of work, in order. Each file comes with the offset to read it from."""
    batch: list[Piece] = []
    size = 0
    for file, start in starts:
        for piece in _pieces(file, start):
            batch.append(piece)
            size += piece.end - piece.start
            if size >= BATCH_BYTES or len(batch) >= BATCH_FILES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def read_whole(file: MailFile) -> Iterator[Stored | Skipped]:
    return read_piece(Piece(file, 0, file.size))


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
        yield _NOT_FOUND
    except OSError as error:
        reason = f"cannot be read: {error.strerror}; check the file's permissions"
        yield Skipped(reason, True, try_again=True)


def read_stream(stream: BinaryIO) -> Iterator[Stored | Skipped]:
    """The messages of an mbox, or the one message, on a pipe."""
    return read_chunks(_chunks(stream.read))


def read_chunks(chunks: Iterator[bytes]) -> Iterator[Stored | Skipped]:
    return unwrap_all(chunks, _PIPE)


def one_message(data: bytes) -> bytes:
    """The message in `data`, unwrapped but never split."""
    item = next(unwrap_all(iter([data]), _SINGLE))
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


def _pieces(file: MailFile, start: int) -> list[Piece]:
    if start and start >= file.size:
        return []
    if file.size - start <= BATCH_BYTES or not is_plain_mbox(file):
        return [Piece(file, start, file.size)]
    cuts = range(start, file.size, BATCH_BYTES)
    return [Piece(file, cut, min(cut + BATCH_BYTES, file.size)) for cut in cuts]


def is_plain_mbox(file: MailFile) -> bool:
    return file.holds in (Holds.MBOX, Holds.ANY) and (
        mbox.first_separator(peek(file.path, 0)) is not None
    )


def _open(file: MailFile) -> int:
    try:
        return os.open(file.path, os.O_RDONLY)
    except FileNotFoundError:
        if file.holds is Holds.ONE and (moved := maildir.renamed(file.path)):
            return os.open(moved, os.O_RDONLY)
        raise


def _chunks(read: Callable[[int], bytes]) -> Iterator[bytes]:
    while chunk := read(CHUNK_BYTES):
        yield chunk


def _read_open(descriptor: int, piece: Piece) -> Iterable[Stored | Skipped]:
    file, start, end = piece
    rest = _chunks(lambda size: os.read(descriptor, size))
    if file.holds is Holds.STREAM:
        return unwrap_all(rest, file)
    head = os.read(descriptor, min(file.size + 1, HEAD_BYTES))
    complete = len(head) == file.size < HEAD_BYTES  # which spares small files a second read
    first = None if file.holds is Holds.ONE else mbox.first_separator(head)
    if first is None:
        if start:
            return [Skipped("changed while it was read; run the command again", True, True)]
        if complete and not head.startswith(compression.MAGIC):
            return [unwrap_single(head, file)]
        return unwrap_all(chain([head], rest), file)
    if end <= first:
        return []
    if complete and start <= first and head.find(b"\nFrom ", first) < 0:
        return [unwrap_entry(head[first:], file, alone=True)]
    if start <= first:
        entries = mbox.split(chain([head[first:]], rest), True, end - first)
    else:
        os.lseek(descriptor, start - 1, os.SEEK_SET)  # a separator follows a line ending
        entries = mbox.split(rest, False, end - start + 1)
    may_be_forged = flags.admits_forged_entries(head[first:])
    return (unwrap_entry(entry, file, may_be_forged) for entry in entries)
