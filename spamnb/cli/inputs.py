"""The mail that a command line names: paths, standard input, or a list of paths on it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from spamnb.cli.incoming import incoming
from spamnb.cli.terminal import warn
from spamnb.errors import UsageError
from spamnb.parallel.workers import Workers
from spamnb.stores.omissions import Omissions
from spamnb.stores.piped import is_mbox
from spamnb.stores.reading import listed_paths, one_message, read_chunks
from spamnb.stores.store import Result, Skipped, Stored

if TYPE_CHECKING:
    from spamnb.stores.imap.secret import Secret

STANDARD_INPUT = "-"
_DEVICE = "/dev/stdin"
_MOST_NAMED = 20


def each_message(
    function: Callable[[Stored], Result],
    paths: Sequence[str],
    workers: Workers = Workers(),
    secret: "Secret | None" = None,
) -> Iterator[tuple[str, Result]]:
    """Each message's source and result. Without paths, standard input is one message.

    `mbox:N`, as `classify` prints it, picks the Nth message.
    """
    if not paths:
        yield STANDARD_INPUT, function(Stored(_one_from_standard_input()))
        return
    from spamnb.stores.named import read_named  # one message on standard input does without it

    omissions, expanded = Omissions(), expand(paths)
    if expanded:
        results = read_named(function, expanded, omissions.skipped, workers, secret)
        for source, result in _usable(results, omissions, paths):
            yield _as_typed(source) if STANDARD_INPUT in paths else source, result


def each_correction(
    function: Callable[[Stored], Result], paths: Sequence[str], secret: "Secret | None" = None
) -> Iterator[Result]:
    """As `each_message`, for `learn` and `forget`, which take all of an mbox on standard input."""
    found = each_message(function, paths, secret=secret) if paths else _each_piped(function)
    return (result for _, result in found)


def only_message(path: str | None, secret: "Secret | None" = None) -> bytes:
    """For commands that look at one message."""
    if path in (None, STANDARD_INPUT):
        return _one_from_standard_input()
    assert path is not None
    messages = each_message(lambda stored: stored.raw, [path], Workers(1), secret)
    _, raw = next(messages)
    if second := next(messages, None):
        raise UsageError(f"{path} holds several messages; name one, such as {second[0]}")
    return raw


def expand(paths: Sequence[str]) -> list[str]:
    """Replace `-` by the paths that standard input lists or, if it holds mail, by its device."""
    return [
        found
        for path in paths
        for found in (_standard_input_paths() if path == STANDARD_INPUT else [path])
    ]


def warn_of(omissions: Omissions) -> None:
    for source, reason in omissions.refused[:_MOST_NAMED]:
        warn(f"{source}: {reason}")
    if (more := len(omissions.refused) - _MOST_NAMED) > 0:
        warn(f"{more} more were refused")


def _each_piped(function: Callable[[Stored], Result]) -> Iterable[tuple[str, Result]]:
    head, rest = _standard_input()
    if not is_mbox(head):
        return [(STANDARD_INPUT, function(Stored(_one_of(head, rest))))]
    from spamnb.stores.bulk import result_for

    items = enumerate(read_chunks(chain([head], rest)), 1)
    results = ((f"{STANDARD_INPUT}:{number}", result_for(function, item)) for number, item in items)
    return _usable(results, Omissions(), ["standard input"])


def _as_typed(source: str) -> str:
    return STANDARD_INPUT + source.removeprefix(_DEVICE) if source.startswith(_DEVICE) else source


def _usable(
    results: Iterable[tuple[str, Result | Skipped]],
    omissions: Omissions,
    paths: Sequence[str],
) -> Iterator[tuple[str, Result]]:
    """Warns of what was skipped, and raises if everything was."""
    found = False
    for source, result in results:
        if isinstance(result, Skipped):
            omissions.add(source, result)
        else:
            found = True
            yield source, result
    if not found:
        raise omissions.as_error(paths)
    warn_of(omissions)
    if omissions.skipped.total() > len(omissions.refused):
        warn(f"skipped {omissions.summary()}")


def _one_from_standard_input() -> bytes:
    return _one_of(*_standard_input())


def _standard_input() -> tuple[bytes, Iterator[bytes]]:
    if os.isatty(0):
        raise UsageError("no mail was given; name a path, or pipe a message in")
    return incoming()


def _one_of(raw: bytes, rest: Iterator[bytes]) -> bytes:
    for _ in rest:  # to the end, or Dovecot counts the call as failed
        pass
    return one_message(raw)


def _standard_input_paths() -> list[str]:
    import shutil
    import tempfile

    from spamnb.stores.named import numbered_file

    # Telling the two apart uses up the start of a pipe, so it is kept in a nameless file.
    with tempfile.TemporaryFile() as kept, open(0, "rb", closefd=False) as stream:
        shutil.copyfileobj(stream, kept)
        kept.seek(0)
        first = next(listed_paths(kept), None)
        kept.seek(0)
        if (
            first is None
            or os.path.lexists(first)
            or first.startswith(("/", "./"))
            or numbered_file(first)
        ):
            return list(listed_paths(kept))
        kept.flush()
        os.dup2(kept.fileno(), 0)
        os.lseek(0, 0, os.SEEK_SET)
    return [_DEVICE]
