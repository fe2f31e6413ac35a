"""Apply a function to every message in some files, and name each message by its source."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby

from spamnb.errors import DamagedModelError, NewerModelError, NoModelError, UnreadableMailError
from spamnb.parallel.workers import Workers
from spamnb.stores.mail_file import Holds, MailFile
from spamnb.stores.reading import Piece, batches, read_piece
from spamnb.stores.store import Progress, Result, Skipped, Stored


def map_mail(
    function: Callable[[Stored], Result],
    starts: Iterable[tuple[MailFile, int]],
    workers: Workers = Workers(),
    progress: Progress | None = None,
) -> Iterator[tuple[MailFile, str, Result | Skipped]]:
    """In order, with `:N` on the source where a file holds several messages.

    Each file comes with the offset to read it from, which is past 0 in an mbox that only grew.
    """
    held: tuple[MailFile, Result | Skipped] | None = None
    number, previous = 0, None
    for piece, results in _pieces_with_results(function, starts, workers):
        file = piece.file
        if previous is None or previous.file is not file or previous.end != piece.start:
            if held:
                yield held[0], held[0].path, held[1]
            held, number = None, 0
        previous = piece
        for result in results:
            number += 1
            if number == 1:  # whether it needs a number is not known yet
                held = file, result
                continue
            if held:
                yield file, f"{file.path}:1", held[1]
                held = None
            yield file, f"{file.path}:{number}", result
        if progress:
            progress(piece.end - piece.start)
    if held:
        yield held[0], held[0].path, held[1]


def result_for(function: Callable[[Stored], Result], item: Stored | Skipped) -> Result | Skipped:
    """One bad message never ends a run; a bad model does."""
    try:
        return item if isinstance(item, Skipped) else function(item)
    except UnreadableMailError as error:
        return Skipped(str(error), True)
    except (DamagedModelError, NewerModelError, NoModelError, OSError):
        raise
    except Exception as error:
        return Skipped(f"spamnb failed on it ({type(error).__name__}); please report this", True)


def _pieces_with_results(
    function: Callable[[Stored], Result], starts: Iterable[tuple[MailFile, int]], workers: Workers
) -> Iterator[tuple[Piece, Iterable[Result | Skipped]]]:
    # A cluster's workers have another working directory.
    work = partial(_read_batch, function, os.getcwd() if workers.cluster else None)
    for is_pipe, some in groupby(starts, lambda start: start[0].holds is Holds.STREAM):
        if is_pipe:  # only this process can read it
            for file, _ in some:
                piece = Piece(file, 0, file.size)
                yield piece, _results(function, piece)
            continue
        # Callers get their own objects back, and no worker has to send a copy.
        sent: deque[list[Piece]] = deque()
        for done in workers.map(work, _noted_in(sent, batches(some))):
            yield from zip(sent.popleft(), done, strict=True)


def _noted_in(sent: deque[list[Piece]], work: Iterable[list[Piece]]) -> Iterator[list[Piece]]:
    for batch in work:
        sent.append(batch)
        yield batch


def _read_batch(
    function: Callable[[Stored], Result], directory: str | None, batch: list[Piece]
) -> list[list[Result | Skipped]]:
    return [list(_results(function, _under(directory, piece))) for piece in batch]


def _under(directory: str | None, piece: Piece) -> Piece:
    if directory is None:
        return piece
    return piece._replace(file=piece.file._replace(path=os.path.join(directory, piece.file.path)))


def _results(function: Callable[[Stored], Result], piece: Piece) -> Iterator[Result | Skipped]:
    return (result_for(function, item) for item in read_piece(piece))
