"""What holds until the next fit, kept in a small file beside the tables."""

from collections.abc import Mapping

from spamnb.features.keys import unpack_counts
from spamnb.scoring.facts import as_text
from spamnb.scoring.rulings import LISTED, correction_key, sender_key
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.tables import encode_tables

_MOST_ROWS = 20_000
_MOST_SHARE_OF_MODEL = 0.1
# Even a message that was already right moves this far, in log-odds, and its near copies with it.
_LEAST_STEP = 1.0
_NEGLIGIBLE_STEP = 0.05
_FURTHER_MOVES = 5


class Overlay:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._rows = scorer.overlay.rows() if scorer.overlay else {}
        self._width = len(scorer.weights.columns)
        self._steps, self._corrections = scorer.facts.steps, scorer.facts.corrections
        self._senders = scorer.facts.senders

    def needs_refit(self) -> bool:
        """Steps only approximate a fit, so a model fed by `learn` alone is refitted now and then."""
        scorer = self._scorer
        many = self._steps > _MOST_SHARE_OF_MODEL * sum(scorer.messages.values())
        return many or not scorer.trained or len(self._rows) >= _MOST_ROWS

    def correct(self, digest: bytes, label: str) -> None:
        """Give this one message its verdict."""
        key = correction_key(digest)
        self._steps += 1
        self._corrections += key not in self._rows and not self._scorer.tables.row_at(key)
        self._rows[key] = [self._scorer.classes.index(label)] * self._width

    def list_sender(self, entry: str, label: str | None) -> None:
        self._senders += 1
        self._rows[sender_key(entry)] = [LISTED[label]] * self._width

    def step(self, packed_bag: bytes, label: str) -> None:
        """Move the message's tokens, the rarest most, so that near copies follow and other mail does not."""
        scorer, weights = self._scorer, self._scorer.weights
        if scorer.measured or len(self._rows) >= _MOST_ROWS:
            return
        counts, _ = unpack_counts(packed_bag)
        keys = list(counts.elements())
        wanted = scorer.classes.index(label)
        # A token's value may depend on the weights, so one move can fall short.
        for least in (_LEAST_STEP, *[0.0] * _FURTHER_MOVES):
            step = max(scorer.step_towards(wanted, weights.key_scores(keys)), least)
            if step < _NEGLIGIBLE_STEP:
                break
            self._move(keys, wanted, step)

    def _move(self, keys: list[int], wanted: int, step: float) -> None:
        """Add `step` to the score of class `wanted` for a message with these tokens."""
        weights = self._scorer.weights
        values = weights.values(keys)
        shares = {key: 1 / (1 + weights.holders[key]) for key in values}
        reach = sum(values[key] * share for key, share in shares.items())
        if not reach:
            return
        steps = [step if number == wanted else 0.0 for number in range(self._width + 1)]
        for key, share in shares.items():
            row = self._rows.setdefault(key, [0.0] * self._width)
            for index, column in enumerate(weights.columns):
                change = (steps[index + 1] - steps[0]) * share / reach  # relative to ham
                row[index] += change
                column[key] += change  # the next step starts from this one

    def encoded(self, messages: Mapping[str, int]) -> bytes:
        """`messages` are the model's counts by class."""
        facts = {
            "tables": self._scorer.tables.checksum,
            "steps": self._steps,
            "corrections": self._corrections,
            "senders": self._senders,
            "messages": [messages.get(name, 0) for name in self._scorer.classes],
        }
        columns = [[row[index] for row in self._rows.values()] for index in range(self._width)]
        return encode_tables(as_text(facts), self._rows, columns)
