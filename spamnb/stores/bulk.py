"""Apply a function to every message in some files, and name each message by its source."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby

from spamnb.errors import DamagedModelError, NewerModelError, NoModelError, UnreadableMailError
from spamnb.parallel.workers import Result, Workers
from spamnb.stores.files import MailFile
from spamnb.stores.reading import Piece, Skipped, Stored, batches, is_stream, read_piece

Progress = Callable[[int], object]


def map_mail(
    function: Callable[[MailFile, Stored], Result],
    files: Iterable[MailFile],
    workers: Workers = Workers(),
    starts: Mapping[str, int] = {},
    progress: Progress | None = None,
) -> Iterator[tuple[MailFile, str, Result | Skipped]]:
    """In order, with `:N` on the source where a file holds several messages.

    `progress` hears of the bytes done, and `starts` says from where to read a file that grew.
    """
    held: tuple[MailFile, Result | Skipped] | None = None
    number = 0
    for piece, results in _pieces_with_results(function, files, workers, starts):
        file = piece.file
        if piece.start == starts.get(file.path, 0):
            if held:
                yield held[0], held[0].path, held[1]
            held, number = None, 0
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


def _pieces_with_results(
    function: Callable[[MailFile, Stored], Result],
    files: Iterable[MailFile],
    workers: Workers,
    starts: Mapping[str, int],
) -> Iterator[tuple[Piece, Iterable[Result | Skipped]]]:
    # A cluster's workers have another working directory.
    work = partial(_read_batch, function, os.getcwd() if workers.cluster else None)
    for is_pipe, some in groupby(files, is_stream):
        if is_pipe:  # only this process can read it
            for file in some:
                piece = Piece(file, 0, file.size)
                yield piece, _results(function, piece)
        else:
            for done in workers.map(work, batches(some, starts)):
                yield from done


def _read_batch(
    function: Callable[[MailFile, Stored], Result], directory: str | None, batch: list[Piece]
) -> list[tuple[Piece, list[Result | Skipped]]]:
    return [(piece, list(_results(function, _under(directory, piece)))) for piece in batch]


def _under(directory: str | None, piece: Piece) -> Piece:
    if directory is None:
        return piece
    return piece._replace(file=piece.file._replace(path=os.path.join(directory, piece.file.path)))


def _results(
    function: Callable[[MailFile, Stored], Result], piece: Piece
) -> Iterator[Result | Skipped]:
    """One bad message never ends a run; a bad model does."""
    for item in read_piece(piece):
        try:
            result = item if isinstance(item, Skipped) else function(piece.file, item)
        except UnreadableMailError as error:
            result = Skipped(str(error), True)
        except (DamagedModelError, NewerModelError, NoModelError, OSError):
            raise
        except Exception as error:
            result = Skipped(
                f"spamnb failed on it ({type(error).__name__}); please report this", True
            )
        yield result
