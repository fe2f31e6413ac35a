"""`sort`: move spam from an Inbox to Junk, and put it back.

The ledger hears of each move before it is made and again afterwards. So a run that is killed in
between leaves moves unconfirmed, and the next run looks in Junk to see which were made.
"""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from spamnb.mail.identity import digest
from spamnb.parallel.workers import Workers
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.tables import FORMAT
from spamnb.scoring.verdict import SPAM
from spamnb.sorting.account import Account, Filed
from spamnb.sorting.judged import Judged
from spamnb.sorting.lock import moving_mail
from spamnb.sorting.scored import Scored, scored, scored_if
from spamnb.stores.omissions import Omissions
from spamnb.stores.store import Place, Result, Skipped, Stored
from spamnb.training import own_moves

Batch = dict[Place, Scored]

_LEAST_MESSAGES_A_MOVE = 250
# Each move has a server go through both folders whole, so a larger Inbox gets larger moves.
_MOST_MOVES_A_RUN = 10
# Moves that a killed run made lie among the newest in Junk, under what has arrived since.
_MOST_JUNKED_SINCE_A_KILL = 1000


class Sorter:
    """One run. With `dry_run` it changes nothing, in the account or in the model."""

    def __init__(
        self, model: str, scorer: Scorer, account: Account, workers: Workers, dry_run: bool
    ) -> None:
        self._model, self._scorer, self._account, self._dry_run = model, scorer, account, dry_run
        self._workers, self._run = workers, time.time()
        self._settled: dict[own_moves.Delivery, bool] = {}
        self.omissions = Omissions()

    def sort(self, with_read: bool = False, thorough: bool = False) -> Iterator[Batch]:
        """Yields the spam as it is moved. `thorough` judges again all that an earlier model left."""
        if self._dry_run:
            candidates = _candidates(self._account.inbox(), with_read)
            yield from self._batches_of_spam(candidates, leave=lambda _: None)
            return
        with moving_mail(self._model):
            if self._scorer.tables.format < FORMAT:
                own_moves.upgrade(self._model)
            self._recover()
            inbox = self._account.inbox()
            judged = Judged(self._model, self._account.address, _version(self._scorer))
            due = judged.due(_candidates(inbox, with_read), thorough)
            try:
                yield from map(self._junk, self._batches_of_spam(due, leave=judged.add))
            finally:
                judged.save(inbox)

    @property
    def spared(self) -> int:
        """How much spam has stayed, as it was moved before or the user called it wanted."""
        return sum(self._settled.values())

    def undo(self) -> Batch:
        """Put back whatever of the last run that moved anything is still in Junk."""
        model, account = self._model, self._account
        if self._dry_run:
            return self._in_junk(own_moves.last_run(model, account.address))
        with moving_mail(model):
            self._recover()
            found = self._in_junk(own_moves.last_run(model, account.address))
            if not found:
                return {}
            digests = {item.digest for item in found.values()}
            own_moves.note_undoing(model, digests)
            moved = account.move(list(found), to_junk=False)
            own_moves.note_undone(model, digests)
            return {place: found[place] for place in moved}

    def _batches_of_spam(
        self, places: Sequence[Place], leave: Callable[[Place], None]
    ) -> Iterator[Batch]:
        """`leave` hears of each message that is to stay in the Inbox."""
        full = max(_LEAST_MESSAGES_A_MOVE, len(places) // _MOST_MOVES_A_RUN)
        spam = self._spam_among(places, leave)
        while batch := dict(islice(spam, full)):
            for place in self._settled_among(batch):
                del batch[place]
                leave(place)
            if batch:
                yield batch

    def _spam_among(
        self, places: Sequence[Place], leave: Callable[[Place], None]
    ) -> Iterator[tuple[Place, Scored]]:
        for place, result in self._read(self._if_spam, places, self._workers):
            if isinstance(result, Scored):
                yield place, result
            elif not (isinstance(result, Skipped) and result.try_again):
                leave(place)

    def _if_spam(self, stored: Stored) -> Scored | None:
        return scored_if(stored.raw, self._scorer, lambda verdict: verdict.label == SPAM)

    def _settled_among(self, batch: Batch) -> list[Place]:
        """As it was before this run, whose move of one copy must not hold back another."""
        unknown = {item.delivery for item in batch.values() if item.delivery not in self._settled}
        self._settled |= own_moves.settled(self._model, unknown)
        return [place for place, item in batch.items() if self._settled[item.delivery]]

    def _junk(self, batch: Batch) -> Batch:
        received = _received(batch)
        own_moves.note_moves(self._model, self._account.address, received, self._run)
        moved = {place: batch[place] for place in self._account.move(list(batch), to_junk=True)}
        self._confirm(noted=received.keys(), moved=_received(moved).keys())
        return moved

    def _recover(self) -> None:
        self._account.finish_moves()
        if noted := own_moves.unconfirmed(self._model, self._account.address):
            found = self._in_junk(noted, depth=len(noted) + _MOST_JUNKED_SINCE_A_KILL)
            self._confirm(noted, moved=_received(found).keys())

    def _confirm(self, noted: Collection[bytes], moved: Collection[bytes]) -> None:
        own_moves.note_moved(self._model, moved)
        if unmoved := set(noted) - set(moved):
            own_moves.note_unmoved(self._model, unmoved)

    def _in_junk(self, digests: Collection[bytes], depth: int | None = None) -> Batch:
        """Reads from the newest back, and stops at the first other message once it has them all."""

        def if_wanted(stored: Stored) -> Scored | None:
            raw = stored.raw
            return scored(raw, self._scorer) if digest(raw) in digests else None

        found, missing = [], set(digests)
        newest_first = self._account.junk()[::-1][:depth] if digests else []
        for place, result in self._read(if_wanted, newest_first, Workers(1)):
            if isinstance(result, Scored):
                found.append((place, result))
                missing.discard(result.digest)
            elif not missing:
                break
        return dict(reversed(found))

    def _read(
        self, function: Callable[[Stored], Result], places: Sequence[Place], workers: Workers
    ) -> Iterator[tuple[Place, Result | Skipped]]:
        starts = [(place, 0) for place in places]
        for place, source, result in self._account.store.read(function, starts, workers):
            if isinstance(result, Skipped):
                self.omissions.add(source, result)
            yield place, result


def _candidates(inbox: Sequence[Filed], with_read: bool) -> list[Filed]:
    """A not-junk mark protects only read mail: mail programs set it on new mail by themselves."""
    marked = ((place, place.marks) for place in inbox)
    return [
        place
        for place, marks in marked
        if marks and (not marks.read or (with_read and marks.junk is not False))
    ]


def _received(batch: Batch) -> dict[bytes, float | None]:
    """By digest, that of the latest copy."""
    in_order = sorted(batch.values(), key=lambda item: item.received or 0)
    return {item.digest: item.received for item in in_order}


def _version(scorer: Scorer) -> str:
    return f"{scorer.tables.checksum} {scorer.overlay and scorer.overlay.checksum}"
