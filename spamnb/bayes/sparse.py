"""Sums and values over SciPy's sparse matrices, with a row a sample and a column a token."""

import numpy as np
from scipy.sparse import csr_array

from spamnb.bayes.base import Counts, Floats
from spamnb.bayes.weighting import COUNTS, PRESENCE

_BLOCK_ROWS = 4096


def without_zeros(counts: Counts) -> csr_array:
    """A matrix whose `indices` are just the tokens that each row holds."""
    matrix = csr_array(counts)
    return matrix if matrix.data.all() else csr_array(matrix > 0)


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
