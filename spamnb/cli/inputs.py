"""The mail that a command line names: paths, standard input, or a list of paths on it."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from spamnb.cli.incoming import incoming
from spamnb.cli.terminal import warn
from spamnb.errors import MissingInputError, UsageError
from spamnb.parallel.workers import Workers
from spamnb.stores.files import MailFile, find_files
from spamnb.stores.omissions import Omissions
from spamnb.stores.reading import Piece, Skipped, Stored, listed_paths, one_message, read_piece

Result = TypeVar("Result")
STANDARD_INPUT = "-"
_DEVICE = "/dev/stdin"
_MOST_NAMED = 20


def each_message(
    function: Callable[[MailFile | None, Stored], Result],
    paths: Sequence[str],
    workers: Workers = Workers(),
) -> Iterator[tuple[str, Result]]:
    """Each message's source and result. Without paths, standard input is one message.

    `mbox:N`, as `classify` prints it, picks the Nth message.
    """
    if not paths:
        yield STANDARD_INPUT, function(None, Stored(_one_from_standard_input(), None, b""))
        return
    omissions, found = Omissions(), False
    expanded = expand(paths)
    for source, result in _results(function, expanded, workers, omissions):
        if STANDARD_INPUT in paths and source.startswith(_DEVICE):
            source = STANDARD_INPUT + source.removeprefix(_DEVICE)
        if isinstance(result, Skipped):
            omissions.add(source, result)
        else:
            found = True
            yield source, result
    if not found and expanded:
        raise omissions.as_error(paths)
    warn_of(omissions)
    if omissions.skipped.total() > len(omissions.refused):
        warn(f"skipped {omissions.summary()}")


def only_message(path: str | None) -> bytes:
    """For commands that look at one message."""
    if path in (None, STANDARD_INPUT):
        return _one_from_standard_input()
    assert path is not None
    messages = each_message(lambda _, stored: stored.raw, [path], Workers(1))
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


def _results(
    function: Callable[[MailFile, Stored], Result],
    paths: Sequence[str],
    workers: Workers,
    omissions: Omissions,
) -> Iterator[tuple[str, Result | Skipped]]:
    from spamnb.stores.bulk import map_mail  # one message on standard input does without it

    groups = [(mailbox, list(group)) for mailbox, group in groupby(paths, _mailbox_of)]
    walks = [  # made first, which checks every path
        [find_files(path, None, omissions.skipped) for path in ([mailbox] if mailbox else group)]
        for mailbox, group in groups
    ]
    for (mailbox, group), some in zip(groups, walks, strict=True):
        files = (file for walk in some for file in walk)
        if mailbox:
            file = next(files)
            for source, item in zip(group, _picked(file, group), strict=True):
                yield source, item if isinstance(item, Skipped) else function(file, item)
        else:
            yield from (found[1:] for found in map_mail(function, files, workers))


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
    if os.isatty(0):
        raise UsageError("no mail was given; name a path, or pipe a message in")
    raw, rest = incoming()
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
