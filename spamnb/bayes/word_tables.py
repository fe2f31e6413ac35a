"""Fitted tables whose score is a sum over a message's tokens."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spamnb.bayes.base import Floats, Labels
from spamnb.bayes.weighting import BALANCED, COUNTS, PRESENCE, balance_factor

Counts = Any  # what `csr_array` accepts: a row a sample, a column a token
_BLOCK_ROWS = 4096


class WordTables(NamedTuple):
    weights: Floats
    """A row a token and a column a class."""
    bias: Floats
    weighting: str
    idf: Floats | None = None

    def log_scores(self, features: Counts) -> Floats:
        if self.weighting == BALANCED:
            matrix = without_zeros(features)
            ratios = (self.weights[:, 1:] - self.weights[:, :1]).T
            sizes = np.diff(matrix.indptr)
            return balanced_scores(ratios, matrix.indices, sizes, sizes) + self.bias
        scores: Floats = weighted(features, self.weighting, self.idf) @ self.weights
        return scores + self.bias

    def knowing_only(self, counts: Counts) -> "WordTables":
        """Without the tokens that these samples lack, which smoothing gives to the smaller class."""
        seen = np.zeros(len(self.weights), bool)
        seen[csr_array(counts).indices] = True
        return self._replace(weights=self.weights * seen[:, None])


def without_zeros(counts: Counts) -> csr_array:
    """A matrix whose `indices` are just the tokens that each row holds."""
    matrix = csr_array(counts)
    return matrix if matrix.data.all() else csr_array(matrix > 0)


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


def weighted(counts: Counts, weighting: str, idf: Floats | None = None) -> csr_array:
    """Counts as the values that a method multiplies its weights by."""
    matrix = csr_array(counts)
    if weighting == COUNTS:
        return matrix
    if weighting == PRESENCE:
        values = (matrix.data > 0).astype(np.int8)
    else:
        assert idf is not None
        values = (1 + np.log(matrix.data, dtype=np.float64)) * idf[matrix.indices]
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def class_totals(
    counts: Counts, members: Floats, weighting: str, idf: Floats | None = None
) -> Floats:
    """Each token's total in each class. By blocks, as SciPy makes a float copy of what it sums."""
    matrix = csr_array(counts)
    totals = np.zeros((matrix.shape[1], members.shape[1]))
    step = max(_BLOCK_ROWS, matrix.shape[0] // 8)
    for start in range(0, matrix.shape[0], step):
        rows = slice(start, start + step)
        totals += weighted(matrix[rows], weighting, idf).T @ members[rows]
    return totals
