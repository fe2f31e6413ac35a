"""Find the mail that deserves a second look."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spamnb.ledger.rule import DAY
from spamnb.mail.identity import digest
from spamnb.parallel.workers import Workers
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import SPAM, UNSURE, Verdict
from spamnb.sorting.scored import Scored, scored, scored_if
from spamnb.stores.imap.url import is_url
from spamnb.stores.omissions import Omissions
from spamnb.stores.roles import SENT_LABEL
from spamnb.stores.store import Folder, Place, Skipped, Store, Stored
from spamnb.training import own_moves

JUNKED, BORDERLINE, SET_ASIDE = "junked", "borderline", "set-aside"

_BORDER_WIDTH = 5.0  # in log-odds, below the threshold


class Doubt(NamedTuple):
    kind: str
    label: str
    """The class that it lies as."""
    scored: Scored
    folder: Folder
    place: Place
    source: str


class Doubter:
    def __init__(self, model: str, scorer: Scorer, account: str | None, days: int) -> None:
        """`account` is the address under which `sort` notes its moves."""
        self._model, self._scorer = model, scorer
        self._since = time.time() - days * DAY
        self._set_aside = own_moves.set_aside(model)
        self._moved = own_moves.moved_since(model, account, self._since) if account else set()

    def doubts(self, store: Store, omissions: Omissions, workers: Workers) -> list[Doubt]:
        """First those whose score speaks most strongly against where they lie."""
        doubts = []
        for folder in store.folders():
            if folder.label in (None, SENT_LABEL):
                continue
            places = list(store.places(folder, Counter()))
            if is_url(folder.address):
                places = self._worth_fetching(folder, places)
            starts = [(place, 0) for place in places]
            for place, source, result in store.read(self._examine, starts, workers):
                if isinstance(result, Skipped):
                    omissions.add(source, result)
                elif result:
                    doubts.append(Doubt(*result, folder, place, source))
        return sorted(doubts, key=self._agreement)

    def _agreement(self, doubt: Doubt) -> float:
        margin = doubt.scored.verdict.log_odds - self._scorer.threshold
        return margin if doubt.label == SPAM else -margin

    def _worth_fetching(self, folder: Folder, places: Sequence[Place]) -> list[Place]:
        """A server tells what is recent without handing it over."""
        from spamnb.stores.imap.listing import ImapPlace

        keys = [place.key for place in places]
        set_aside = own_moves.set_aside_keys(self._model, folder.address, keys)
        # `sort` may have moved old mail. That lies among the last to have come into Junk.
        old_to_fetch = 2 * len(self._moved) if folder.label == SPAM else 0
        wanted: list[Place] = []
        for place in reversed(places):
            assert isinstance(place, ImapPlace)
            if place.key in set_aside or self._is_recent(place.standing.delivered):
                wanted.append(place)
            elif old_to_fetch:
                old_to_fetch -= 1
                wanted.append(place)
        return wanted

    def _examine(self, stored: Stored) -> tuple[str, str, Scored] | None:
        raw, standing = stored
        identity, label = digest(raw), standing.label
        if label is None or self._scorer.corrected_label(identity):
            return None
        if self._set_aside.get(identity) == label:
            return SET_ASIDE, label, scored(raw, self._scorer)
        is_recent = self._is_recent(standing.delivered) or identity in self._moved
        if not is_recent or not standing.in_account:
            return None
        if label == SPAM:
            return JUNKED, label, scored(raw, self._scorer)
        found = scored_if(raw, self._scorer, self._is_borderline)
        return found and (BORDERLINE, label, found)

    def _is_borderline(self, verdict: Verdict) -> bool:
        near_spam = verdict.log_odds > self._scorer.threshold - _BORDER_WIDTH
        return self._scorer.trained and (near_spam or verdict.label == UNSURE)

    def _is_recent(self, delivered: float | None) -> bool:
        return delivered is not None and delivered >= self._since
