"""Fitted tables whose score is a sum over a message's tokens."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamnb.bayes.base import Counts, Floats, Labels
from spamnb.bayes.weighting import BALANCED, balance_factor


class WordTables(NamedTuple):
    weights: Floats
    """A row a token and a column a class."""
    bias: Floats
    weighting: str
    idf: Floats | None = None

    def log_scores(self, features: Counts) -> Floats:
        from spamnb.bayes.sparse import weighted, without_zeros  # SciPy is slow to import

        if self.weighting == BALANCED:
            matrix = without_zeros(features)
            ratios = (self.weights[:, 1:] - self.weights[:, :1]).T
            sizes = np.diff(matrix.indptr)
            return balanced_scores(ratios, matrix.indices, sizes, sizes) + self.bias
        scores: Floats = weighted(features, self.weighting, self.idf) @ self.weights
        return scores + self.bias

    def knowing_only(self, tokens: NDArray[np.integer]) -> "WordTables":
        """Without the tokens other than these, which smoothing gives to the smaller class."""
        seen = np.zeros(len(self.weights), bool)
        seen[tokens] = True
        return self._replace(weights=self.weights * seen[:, None])


def balanced_scores(
    ratios: NDArray[Any], tokens: NDArray[Any], sizes: Labels, lengths: Labels
) -> Floats:
    """Scores by message and class, relative to ham's, under the weighting BALANCED.

    `ratios` has a row for each class but ham, and a column a token. `tokens` lists the columns of
    one message after another, `sizes` of them for each. `lengths` also count unknown tokens.
    """
    filled = sizes.nonzero()[0]  # `reduceat` cannot sum nothing
    starts = (sizes.cumsum() - sizes)[filled]
    weights = ratios.take(tokens, axis=1)
    sums = np.add.reduceat(weights, starts, axis=1)
    evidence = np.add.reduceat(np.abs(weights), starts, axis=1).sum(axis=0) / len(ratios)
    scores = np.zeros((len(sizes), len(ratios) + 1))
    scores[filled, 1:] = (sums * balance_factor(evidence, lengths[filled])).T
    return scores
