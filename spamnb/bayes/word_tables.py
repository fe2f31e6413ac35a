"""Fitted tables whose score is a sum over a message's tokens."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spamnb.bayes.base import Floats
from spamnb.bayes.weighting import COUNTS, PRESENCE, SCALED, length_factor

Counts = Any  # what `csr_array` accepts: a row a sample, a column a token
_BLOCK_ROWS = 4096


class WordTables(NamedTuple):
    weights: Floats
    """A row a token and a column a class."""
    bias: Floats
    weighting: str
    idf: Floats | None = None

    def log_scores(self, features: Counts) -> Floats:
        scores: Floats = weighted(features, self.weighting, self.idf) @ self.weights
        return scores + self.bias

    def knowing_only(self, counts: Counts) -> "WordTables":
        """Without the tokens that these samples lack, which smoothing gives to the smaller class."""
        seen = np.zeros(len(self.weights), bool)
        seen[csr_array(counts).indices] = True
        return self._replace(weights=self.weights * seen[:, None])


def weighted(counts: Counts, weighting: str, idf: Floats | None = None) -> csr_array:
    """Counts as the values that a method multiplies its weights by."""
    matrix = csr_array(counts)
    if weighting == COUNTS:
        return matrix
    lengths = np.diff(matrix.indptr)
    if weighting == PRESENCE:
        values = (matrix.data > 0).astype(np.int8)
    elif weighting == SCALED:
        values = np.repeat(length_factor(lengths), lengths)
    else:
        assert idf is not None
        values = (1 + np.log(matrix.data, dtype=np.float64)) * idf[matrix.indices]
        rows = np.repeat(np.arange(len(lengths)), lengths)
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
