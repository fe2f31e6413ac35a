"""The sum of one weight a token, for each class."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import hypot, log
from operator import add, mul

from spamnb.bayes import weighting
from spamnb.features.keys import token_keys
from spamnb.scoring.columns import Column, Totals
from spamnb.scoring.facts import Facts
from spamnb.scoring.tables import Tables


class Weights:
    """Each class's score is kept relative to ham's, which is therefore 0."""

    def __init__(self, facts: Facts, tables: Tables, overlay: Tables | None) -> None:
        self.weighting, self.bias = facts.weighting, facts.bias
        self._slope = facts.slope
        self._counts_repeats = self.weighting in (weighting.COUNTS, weighting.TFIDF)
        sources = [overlay, tables] if overlay else [tables]
        self.columns = [Column(index, sources) for index in range(len(self.bias))]
        """For each class but ham."""
        self.holders = Column(len(self.bias), [tables])
        """How many learned messages hold each token."""
        self._idf = Column(len(self.bias) + 1, [tables])

    def scores(self, tokens: Sequence[bytes]) -> list[float]:
        """Each class's score for a message with these tokens, which may repeat."""
        if self._counts_repeats:
            return self.key_scores(token_keys(tokens))
        return self._scores_from([column.totals(tokens) for column in self.columns])

    def key_scores(self, keys: list[int]) -> list[float]:
        """The same from each `token_key`."""
        if not self._counts_repeats:
            return self._scores_from([column.key_totals(keys) for column in self.columns])
        values = self.values(keys)
        sums = [sum(map(mul, column.values(values), values.values())) for column in self.columns]
        return [0.0, *map(add, self.bias, sums)]

    def values(self, keys: list[int]) -> Mapping[int, float]:
        """What `scores` multiplies each token's weight by."""
        if not self._counts_repeats:
            factor = self._factor([column.key_totals(keys) for column in self.columns])
            return dict.fromkeys(keys, factor)
        counts = Counter(keys)
        if self.weighting == weighting.COUNTS:
            return counts
        pairs = zip(counts.values(), self._idf.values(counts), strict=True)
        values = [(1 + log(count)) * idf for count, idf in pairs]
        length = hypot(*values) or 1.0
        return {key: value / length for key, value in zip(counts, values, strict=True)}

    def against(self, rival: int, key: int) -> float:
        """A token's weight for spam against the class with the number `rival`."""
        return self.columns[0][key] - (self.columns[rival - 1][key] if rival else 0.0)

    def _scores_from(self, by_class: list[Totals]) -> list[float]:
        factor, scores = self._factor(by_class), [0.0]
        for bias, (_, total, _) in zip(self.bias, by_class, strict=True):
            scores.append(bias + factor * total)
        return scores

    def _factor(self, by_class: list[Totals]) -> float:
        """What every weight is multiplied by, where a token is only there or not."""
        distinct_tokens = by_class[0][0]
        if self.weighting == weighting.BALANCED:
            # The factor is defined on the weights from before the calibration multiplied them.
            evidence = sum([unsigned for _, _, unsigned in by_class]) / self._slope
            return float(weighting.balance_factor(evidence / len(by_class), distinct_tokens))
        if self.weighting == weighting.SCALED:
            return weighting.length_factor(distinct_tokens)
        return 1.0
