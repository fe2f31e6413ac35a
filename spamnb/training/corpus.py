"""Mail read for `evaluate` and `vectorize`, apart from any model. Its tokens wait on disk."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from spamnb.errors import UsageError
from spamnb.features.keys import preference
from spamnb.features.tokenizer import Bag, tokenize
from spamnb.mail.heading import Heading, heading
from spamnb.mail.message import Message
from spamnb.parallel.workers import Workers
from spamnb.stores.omissions import Omissions
from spamnb.stores.sources import Sources
from spamnb.stores.store import Result, Skipped, Standing, Store, Stored
from spamnb.training.examples import Example, example_from
from spamnb.training.spool import Spool, SpoolFile
from spamnb.training.trainer import ProgressBar, no_progress_bar

_OPENING_CHARACTERS = 100


class Entry(NamedTuple):
    source: str
    digest: bytes
    label: str | None
    vouched: bool
    date: float | None


class Corpus(NamedTuple):
    """As `train` would take them: each message once, and none that lies under two labels."""

    entries: list[Entry]
    keyed: Spool[bytes]
    """Each message's bag of keys."""
    bags: Spool[Bag]
    headings: Spool[Heading]
    omissions: Omissions


class _Read(NamedTuple):
    example: Example
    packed_bag: bytes
    heading: bytes


class _Claim(IntEnum):
    """Of a message's copies, those with the greatest claim give its label, as in `train`."""

    UNREAD = 0
    UNLABELLED = 1
    LABELLED = 2
    MARKED = 3


@dataclass(slots=True)
class _Found:
    """A message, by all its copies so far."""

    entry: Entry
    claim: _Claim
    record: int
    """Where its keys are spooled. Its tokens and its heading follow."""
    conflict: bool = False


def read_corpus(
    sources: Sources,
    classes: Sequence[str] = (),
    workers: Workers = Workers(),
    progress_bar: ProgressBar = no_progress_bar,
    skip: Sequence[str] = (),
) -> Corpus:
    if not sources.paths:
        raise UsageError("name the mail: a CORPUS, or --spam PATH and --ham PATH")
    store, omissions, file = sources.store(classes, skip=skip), Omissions(), SpoolFile()
    found: dict[bytes, _Found] = {}
    for source, read in read_all(store, _read, omissions, workers, progress_bar):
        digest = read.example.digest
        if digest in found:
            omissions.skipped["duplicate"] += 1
            _add_copy(found[digest], source, read, file)
        else:
            claim = _claim(read.example.standing)
            found[digest] = _Found(_entry(source, read.example), claim, _spooled(read, file))
    kept = []
    for message in found.values():
        if message.claim is _Claim.UNREAD:
            omissions.skipped["unread"] += 1
        elif message.conflict:
            omissions.skipped["under two labels"] += 1
        else:
            kept.append(message)
    if not kept:
        raise omissions.as_error(sources.paths)
    return Corpus(
        [message.entry for message in kept],
        Spool(file, (message.record for message in kept), bytes),
        Spool(file, (message.record + 1 for message in kept), Bag.unpack),
        Spool(file, (message.record + 2 for message in kept), _heading),
        omissions,
    )


def read_all(
    store: Store,
    function: Callable[[Stored], Result | Skipped],
    omissions: Omissions,
    workers: Workers,
    progress_bar: ProgressBar = no_progress_bar,
) -> Iterator[tuple[str, Result]]:
    """The source and the result of each message in the folders that are not left out."""
    folders = [folder for folder in store.folders() if folder.label]
    starts = [(place, 0) for folder in folders for place in store.places(folder, omissions.skipped)]
    with progress_bar(sum(place.size for place, _ in starts)) as progress:
        for _, source, result in store.read(function, starts, workers, progress):
            if isinstance(result, Skipped):
                omissions.add(source, result)
            else:
                yield source, result


def _read(stored: Stored) -> _Read | Skipped:
    if stored.standing.sent:
        return Skipped("sent", False)
    message = Message(stored.raw)
    bag, about = tokenize(message), heading(message)
    if not about.sender and not about.subject and message.texts:  # a bare text
        about = about._replace(subject=" ".join(message.texts[0][:_OPENING_CHARACTERS].split()))
    return _Read(example_from(stored, message, bag), bag.packed(), json.dumps(about).encode())


def _add_copy(message: _Found, source: str, read: _Read, file: SpoolFile) -> None:
    """The barest copy gives the tokens, and that with the greatest claim gives the label."""
    copy, claim = _entry(source, read.example), _claim(read.example.standing)
    if preference(read.example.packed) < preference(file.read(message.record)):
        message.record = _spooled(read, file)
        message.entry = message.entry._replace(source=source, date=copy.date)
    if claim > message.claim:
        message.claim, message.conflict = claim, False
        message.entry = message.entry._replace(label=copy.label, vouched=copy.vouched)
    elif claim == message.claim and copy.label != message.entry.label:
        message.conflict = True


def _claim(standing: Standing) -> _Claim:
    if standing.label is None:
        return _Claim.UNLABELLED
    if standing.vouched:
        return _Claim.MARKED
    return _Claim.UNREAD if standing.read is False else _Claim.LABELLED


def _entry(source: str, example: Example) -> Entry:
    standing = example.standing
    return Entry(source, example.digest, standing.label, standing.vouched, example.date)


def _spooled(read: _Read, file: SpoolFile) -> int:
    return file.write(read.example.packed, read.packed_bag, read.heading)


def _heading(encoded: bytes) -> Heading:
    return Heading(*json.loads(encoded))
