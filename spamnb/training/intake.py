"""Bring the ledger up to date with a store, reading only what is new."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from spamnb.features import tokenizer
from spamnb.ledger import bags, folders, messages, places, rule, sent
from spamnb.ledger.bags import KeptBag
from spamnb.ledger.database import Ledger
from spamnb.ledger.folders import KnownFolder
from spamnb.ledger.messages import Entry
from spamnb.ledger.rule import Copy
from spamnb.parallel.workers import Workers
from spamnb.scoring.verdict import HAM, UNSURE
from spamnb.stores.omissions import Omissions
from spamnb.stores.store import Change, Folder, Place, Progress, Skipped, Standing, Store
from spamnb.training.examples import Example, read_example

ProgressBar = Callable[[int], AbstractContextManager[Progress | None]]

# Mail from a server is kept after each so many messages, so that a broken run resumes.
_PLACES_A_COMMIT = 500
# A bag that is replaced by one of another size leaves a gap.
_BAGS_WORTH_A_REWRITE = 1000
_TOKENIZER = b"%d " % tokenizer.VERSION


def no_progress_bar(total_bytes: int) -> AbstractContextManager[None]:
    return nullcontext()


class _Changed(NamedTuple):
    place: Place
    folder: int
    id: int | None
    """None for a new place."""
    change: Change


class Intake:
    def __init__(self, ledger: Ledger, store: Store, fresh: bool) -> None:
        self._ledger, self._store, self._fresh = ledger, store, fresh
        self.omissions = Omissions()
        self.verdicts: set[str | None] = set()
        """Those in the headers of what was read, with None for mail that has none."""
        self._places: dict[tuple[int, int], Place] = {}
        self._commits_as_it_goes = False
        self._replaced_bags = 0

    def take(
        self, listed: Sequence[tuple[Folder, KnownFolder]], workers: Workers, bar: ProgressBar
    ) -> None:
        changed = [each for folder, known in listed for each in self._changes(folder, known)]
        unread = {each.place: each for each in changed if not each.change.standing}
        for each in changed:
            if each.change.standing:
                self._restate(self._save(each), each.change.standing)
        total_bytes = sum(place.size - each.change.start for place, each in unread.items())
        with bar(total_bytes) as progress:
            self._read(unread, workers, progress)
        if self._replaced_bags > _BAGS_WORTH_A_REWRITE:
            self._ledger.ask_for_rewrite()

    def sources_of(self, message: int) -> list[str]:
        """Where this run found it."""
        found = [each[:2] for each in places.sightings_of(self._ledger, message)]
        return sorted({self._places[key].source for key in found if key in self._places})

    def _changes(self, folder: Folder, known: KnownFolder) -> Iterator[_Changed]:
        """The places that are new or changed. Those that are gone are dropped."""
        ledger, store = self._ledger, self._store
        bookmark = store.bookmark(folder, known.bookmark)
        folders.set_bookmark(ledger, known, bookmark)
        self._commits_as_it_goes |= bookmark is not None and not self._fresh
        before = places.known(ledger, known.id)
        present = {places.hashed(p.key): p for p in store.places(folder, self.omissions.skipped)}
        for key, place in present.items():
            self._places[known.id, key] = place
            number, version = before.pop(key, (None, None))
            if version is None or version != _version(place):
                memo = None if number is None else self._memo(number)
                yield _Changed(place, known.id, number, store.compare(place, memo))
        places.drop(ledger, [gone.id for gone in before.values()])

    def _memo(self, place: int) -> bytes | None:
        """None if another tokenizer read the place, so that all of it is read again."""
        memo = places.memo_of(self._ledger, place)
        return memo[len(_TOKENIZER) :] if memo and memo.startswith(_TOKENIZER) else None

    def _read(
        self, unread: dict[Place, _Changed], workers: Workers, progress: Progress | None
    ) -> None:
        """A place is noted as its mail comes in, so that each commit holds only what was read."""
        ledger, number = self._ledger, 0
        starts = [(place, each.change.start) for place, each in unread.items()]
        for place, source, result in self._store.read(read_example, starts, workers, progress):
            if changed := unread.pop(place, None):
                if self._commits_as_it_goes and (len(starts) - len(unread)) % _PLACES_A_COMMIT == 0:
                    ledger.commit_and_go_on()
                number = self._begin(changed)
            if not isinstance(result, Skipped):
                self._record(number, result)
                continue
            self.omissions.add(source, result)
            if result.try_again or (result.refused and source == place.source):
                places.read_again(ledger, number)
        for without_mail in unread.values():
            self._begin(without_mail)
        if self._commits_as_it_goes and starts:
            ledger.commit_and_go_on()

    def _begin(self, changed: _Changed) -> int:
        """Note a place that is being read, and give its number."""
        number = self._save(changed)
        if changed.id and not changed.change.start:
            places.empty(self._ledger, [number])
        return number

    def _save(self, changed: _Changed) -> int:
        place, folder, old, change = changed
        key, memo = places.hashed(place.key), _TOKENIZER + change.memo
        return places.save(self._ledger, old, folder, key, _version(place), memo)

    def _restate(self, place: int, standing: Standing) -> None:
        sightings = places.sightings_in(self._ledger, place)
        places.empty(self._ledger, [place])
        for message, old in sightings:
            copy = _copy(standing, old.received, old.verdict)
            places.add_sighting(self._ledger, place, message, copy)

    def _record(self, place: int, example: Example) -> None:
        ledger = self._ledger
        if example.standing.sent:
            if sent.add(ledger, example.digest, example.addresses):
                ledger.ask_for_refit()
            return
        entry = entry_for(ledger, example)
        if entry.history.said != rule.FORGET and (self._fresh or not entry.history.pruned):
            self._replaced_bags += keep_bag(ledger, entry, example)
        verdict = HAM if example.verdict == UNSURE else example.verdict
        places.add_sighting(ledger, place, entry.id, _copy(example.standing, example.date, verdict))
        self.verdicts.add(verdict)


def entry_for(ledger: Ledger, example: Example) -> Entry:
    """Format 1 took a copy with a tagged Subject for another message. Here the two become one."""
    entry = messages.find_or_add(ledger, example.digest)
    if example.former_digest and (former := messages.find(ledger, example.former_digest)):
        entry = entry._replace(history=rule.merged(former.history, entry.history))
        messages.delete(ledger, [former.id])
        messages.note_renamed(ledger, former.digest, entry.digest)
        messages.save(ledger, [entry])
        ledger.ask_for_refit()
    return entry


def keep_bag(ledger: Ledger, entry: Entry, example: Example) -> bool:
    """Says whether it replaced another."""
    bag = KeptBag(tokenizer.VERSION, example.date, time.time(), example.packed)
    if replaced := bags.offer(ledger, entry.id, bag):
        ledger.ask_for_refit()
    return replaced


def _version(place: Place) -> int | None:
    version = place.version
    return None if version is None else places.hashed(_TOKENIZER + version)


def _copy(standing: Standing, received: float | None, verdict: str | None) -> Copy:
    return Copy(
        label=standing.label,
        in_account=standing.in_account,
        unread=standing.read is False,
        maybe_unread=standing.read is None,
        vouched=standing.vouched,
        delivered=standing.delivered,
        unchanged_since=standing.unchanged_since,
        received=received,
        verdict=verdict,
        mark=standing.mark,
        overrules_junk=standing.overrules_junk,
    )
