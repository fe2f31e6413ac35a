"""The mail that a command line names: paths, standard input, or a list of paths on it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby

from spamnb.cli.incoming import incoming
from spamnb.cli.terminal import warn
from spamnb.errors import MissingInputError, UsageError
from spamnb.parallel.workers import Workers
from spamnb.stores.mail_file import MailFile
from spamnb.stores.omissions import Omissions
from spamnb.stores.reading import PIPE, Piece, listed_paths, one_message, read_chunks, read_piece
from spamnb.stores.store import Result, Skipped, Stored

STANDARD_INPUT = "-"
_DEVICE = "/dev/stdin"
_MOST_NAMED = 20


def each_message(
    function: Callable[[Stored], Result], paths: Sequence[str], workers: Workers = Workers()
) -> Iterator[tuple[str, Result]]:
    """Each message's source and result. Without paths, standard input is one message.

    `mbox:N`, as `classify` prints it, picks the Nth message.
    """
    if not paths:
        yield STANDARD_INPUT, function(Stored(_one_from_standard_input()))
        return
    for _, source, result in _each_named(function, paths, workers):
        yield source, result


def each_correction(function: Callable[[Stored], Result], paths: Sequence[str]) -> Iterator[Result]:
    """For `learn` and `forget`: each result. A piped mbox is split."""
    if paths:
        for _, _, result in _each_named(function, paths, Workers()):
            yield result
        return
    from spamnb.stores.bulk import result_for
    from spamnb.stores.piped import is_mbox

    head, rest = _standard_input()
    if not is_mbox(head):
        yield function(Stored(_one_of(head, rest)))
        return
    results = (result_for(function, item) for item in read_chunks(chain([head], rest)))
    found = ((PIPE, f"{STANDARD_INPUT}:{n}", result) for n, result in enumerate(results, 1))
    for _, _, result in _usable(found, Omissions(), ["standard input"]):
        yield result


def only_message(path: str | None) -> bytes:
    """For commands that look at one message."""
    if path in (None, STANDARD_INPUT):
        return _one_from_standard_input()
    assert path is not None
    messages = each_message(lambda stored: stored.raw, [path], Workers(1))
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


def _each_named(
    function: Callable[[Stored], Result], paths: Sequence[str], workers: Workers
) -> Iterator[tuple[MailFile, str, Result]]:
    omissions, expanded = Omissions(), expand(paths)
    if not expanded:
        return
    results = _results(function, expanded, workers, omissions)
    if STANDARD_INPUT in paths:
        results = ((file, _as_typed(source), result) for file, source, result in results)
    yield from _usable(results, omissions, paths)


def _as_typed(source: str) -> str:
    return STANDARD_INPUT + source.removeprefix(_DEVICE) if source.startswith(_DEVICE) else source


def _usable(
    results: Iterable[tuple[MailFile, str, Result | Skipped]],
    omissions: Omissions,
    paths: Sequence[str],
) -> Iterator[tuple[MailFile, str, Result]]:
    """Warns of what was skipped, and raises if everything was."""
    found = False
    for file, source, result in results:
        if isinstance(result, Skipped):
            omissions.add(source, result)
        else:
            found = True
            yield file, source, result
    if not found:
        raise omissions.as_error(paths)
    warn_of(omissions)
    if omissions.skipped.total() > len(omissions.refused):
        warn(f"skipped {omissions.summary()}")


def _results(
    function: Callable[[Stored], Result],
    paths: Sequence[str],
    workers: Workers,
    omissions: Omissions,
) -> Iterator[tuple[MailFile, str, Result | Skipped]]:
    # One message on standard input does without these.
    from spamnb.stores.bulk import map_mail
    from spamnb.stores.files import find_files

    groups = [(mailbox, list(group)) for mailbox, group in groupby(paths, _mailbox_of)]
    walks = [  # made first, which checks every path
        [find_files(path, omissions.skipped) for path in ([mailbox] if mailbox else group)]
        for mailbox, group in groups
    ]
    for (mailbox, group), some in zip(groups, walks, strict=True):
        files = (file for walk in some for file in walk)
        if mailbox:
            file = next(files)
            for source, item in zip(group, _picked(file, group), strict=True):
                yield file, source, item if isinstance(item, Skipped) else function(item)
        else:
            yield from map_mail(function, ((file, 0) for file in files), workers)


def _mailbox_of(path: str) -> str | None:
    """The mbox in `mbox:N`, unless a file has that whole name."""
    mailbox, _, number = path.rpartition(":")
    numbered = number.isdecimal() and not os.path.exists(path) and os.path.isfile(mailbox)
    return mailbox if numbered else None


def _picked(file: MailFile, paths: Sequence[str]) -> list[Stored | Skipped]:
    """The messages that these paths number, read in one pass."""
    numbers = [path.rpartition(":")[2] for path in paths]
    wanted, found = set(numbers), {}
    for number, item in enumerate(read_piece(Piece(file, 0, file.size)), 1):
        if str(number) in wanted:
            found[str(number)] = item
            if len(found) == len(wanted):
                return [found[number] for number in numbers]
    missing = next(number for number in numbers if number not in found)
    raise MissingInputError(f"{file.path} has no message {missing}; check the number")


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
            or _mailbox_of(first)
        ):
            return list(listed_paths(kept))
        kept.flush()
        os.dup2(kept.fileno(), 0)
        os.lseek(0, 0, os.SEEK_SET)
    return [_DEVICE]
