"""The sum of one weight a token, for each class."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import repeat
from math import hypot, log
from operator import mul

from spamnb.bayes import weighting
from spamnb.scoring.columns import Column
from spamnb.scoring.facts import Facts
from spamnb.scoring.tables import Tables

# The tokens whose weights are added up, their values if these differ, a factor for the sum, and
# the weights for each class but ham.
_Terms = tuple[Collection[int], list[float] | None, float, list[Iterable[float]]]


class Weights:
    """Each class's score is kept relative to ham's, which is therefore 0."""

    def __init__(self, facts: Facts, tables: Tables, overlay: Tables | None) -> None:
        self.weighting, self.bias = facts.weighting, facts.bias
        self._slope = facts.slope
        sources = [overlay, tables] if overlay else [tables]
        self.columns = [Column(index, sources) for index in range(len(self.bias))]
        """For each class but ham."""
        self.holders = Column(len(self.bias), [tables])
        """How many learned messages hold each token."""
        self._idf = Column(len(self.bias) + 1, [tables])

    def scores(self, keys: list[int]) -> list[float]:
        """Each class's score for a message with these tokens, which may repeat."""
        _, values, factor, by_class = self._terms(keys)
        scores = [0.0]
        for weights, bias in zip(by_class, self.bias, strict=True):
            scores.append(bias + factor * sum(map(mul, weights, values) if values else weights))
        return scores

    def values(self, keys: list[int]) -> dict[int, float]:
        """What `scores` multiplies each token's weight by."""
        found = dict.fromkeys(keys, 0.0)
        terms, values, factor, _ = self._terms(keys)
        for key, value in zip(terms, values or repeat(1.0), strict=False):
            found[key] += factor * value
        return found

    def against(self, rival: int, key: int) -> float:
        """A token's weight for spam against the class with the number `rival`."""
        return self.columns[0][key] - (self.columns[rival - 1][key] if rival else 0.0)

    def _terms(self, keys: list[int]) -> _Terms:
        if self.weighting == weighting.COUNTS:
            return keys, None, 1.0, self._weights(keys)
        if self.weighting == weighting.TFIDF:
            counts = Counter(keys)
            pairs = zip(counts.values(), self._idf.values(counts), strict=True)
            values = [(1 + log(count)) * idf for count, idf in pairs]
            return counts, values, 1 / (hypot(*values) or 1.0), self._weights(counts)
        present = set(keys)
        by_class, factor = self._weights(present), 1.0
        if self.weighting == weighting.BALANCED:
            # The factor is defined on the weights from before the calibration multiplied them.
            evidence = sum(sum(map(abs, weights)) for weights in by_class) / self._slope
            factor = weighting.balance_factor(evidence / len(by_class), len(present))
        elif self.weighting == weighting.SCALED:
            factor = weighting.length_factor(len(present))
        return present, None, factor, by_class

    def _weights(self, keys: Collection[int]) -> list[Iterable[float]]:
        return [column.values(keys) for column in self.columns]
