"""The quick step that `learn` takes instead of a refit, kept in a small file beside the tables."""

from collections.abc import Mapping, Sequence

from spamnb.features.tokenizer import Bag, token_key
from spamnb.scoring.scorer import Scorer, correction_token, fingerprint
from spamnb.scoring.tables import encode_tables

_MOST_ROWS = 20_000
_MOST_SHARE_OF_MODEL = 0.1
# Even a message that was already right moves this far, in log-odds, and its near copies with it.
_LEAST_STEP = 1.0


class Overlay:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._rows = scorer.overlay.rows() if scorer.overlay else {}
        self._steps = int(scorer.facts.get("steps", 0))

    def has_room(self, steps: int) -> bool:
        """Steps only approximate a fit, so a model fed by `learn` alone is refitted now and then."""
        scorer = self._scorer
        few = self._steps + steps <= _MOST_SHARE_OF_MODEL * sum(scorer.messages.values())
        return scorer.trained and few and len(self._rows) < _MOST_ROWS

    def with_corrections(
        self, bags: Sequence[Bag], label: str, messages: Mapping[str, int]
    ) -> bytes:
        scorer = self._scorer
        wanted, width = scorer.classes.index(label), len(scorer.weights)
        corrections = int(scorer.facts["corrections"])
        for bag in bags:
            self._step(bag, wanted)
            token = correction_token(fingerprint(bag.packed()))
            corrections += token_key(token) not in self._rows and not scorer.tables.row(token)
            self._rows[token_key(token)] = [wanted] * width
        facts = {
            "tables": str(scorer.tables.checksum),
            "steps": str(self._steps + len(bags)),
            "corrections": str(corrections),
            "messages": " ".join(str(messages.get(name, 0)) for name in scorer.classes),
        }
        return encode_tables(facts, self._rows, list(zip(*self._rows.values(), strict=True)))

    def _step(self, bag: Bag, wanted: int) -> None:
        """Share the step among the tokens by their rarity, so that unrelated mail hardly moves."""
        scorer = self._scorer
        reading = scorer.reading(bag)
        values = scorer.values(reading.tokens)
        shares = {token: 1 / (1 + scorer.holders[token]) for token in values}
        reach = sum(values[token] * share for token, share in shares.items())
        if not reach:
            return
        steps = scorer.steps_towards(wanted, reading.scores, _LEAST_STEP)
        for token, share in shares.items():
            row = self._rows.setdefault(token_key(token), [0.0] * len(scorer.weights))
            for index, column in enumerate(scorer.weights):
                change = (steps[index + 1] - steps[0]) * share / reach
                row[index] += change
                column[token] += change  # the next step starts from this one
