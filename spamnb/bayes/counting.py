"""Naive Bayes counts in which a message weighs as much as it surprised.

Plain counting lets a thousand easy messages drown the few near the border, and counts correlated
tokens as independent evidence. Here each message is scored before it is counted, and counts with
the probability that went to wrong classes (discriminative frequency estimation):

    error(message)      = 1 - P(its class | its tokens, the counts so far)
    count(token, class) = alpha + Σ error(message), over the class's messages with the token
    weight(token, class) = scale(token) × log(count(token, class) / count(token, ham))
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spamnb.bayes.base import SPAM, Flags, Floats, Labels, probabilities
from spamnb.bayes.word_tables import balanced_scores

# Single precision halves the memory, and the time spent fetching weights.
Table = NDArray[np.float32]

# A message is counted as if it had scored this much worse, so a narrow win still teaches.
_MARGIN = 1.0
_NEGLIGIBLE_ERROR = 0.03
# Early messages change the counts most, so a batch is a small share of what came before it.
_SMALLEST_BATCH, _LARGEST_BATCH, _BATCH_SHARE = 4, 256, 1 / 24
_SCALE_SMOOTHING = 1.5
_UNSEEN_SCALE = 1.0


class Pass(NamedTuple):
    held_out: Floats
    """The scores of the messages that came last, from before any of them was counted."""
    errors: Floats
    """For every message; 0 where it is negligible."""


class Counter:
    """Counts one set of labelled messages, in any order and with any of them left out."""

    def __init__(self, matrix: csr_array, labels: Labels, lengths: Labels, alpha: float) -> None:
        """`lengths` are the messages' numbers of tokens, with any that the matrix leaves out."""
        self._labels, self._lengths, self._alpha = labels, lengths, alpha
        self._sizes = np.diff(matrix.indptr)
        # Joining views takes a tenth of the time that SciPy needs to pick a few rows.
        self._rows = [matrix.indices[start:end] for start, end in pairwise(matrix.indptr.tolist())]
        self._shape = max(int(labels.max()), SPAM) + 1, matrix.shape[1]

    def one_pass(self, first: Labels, last: Labels, scale: Table, trusted: Flags) -> Pass:
        """Count the trusted rows of `first`, and then those of `last`."""
        counts = np.full(self._shape, self._alpha)
        weights = np.zeros((self._shape[0] - 1, self._shape[1]), np.float32)
        errors = np.zeros(len(self._labels))

        def count(rows: Labels) -> None:
            errors[rows] = self._errors(rows, weights)
            surprising = rows[(errors[rows] > 0) & trusted[rows]]
            if len(surprising):
                tokens = self._add(counts, surprising, errors[surprising])
                changed = counts.take(tokens, axis=1)
                weights[:, tokens] = np.log(changed[1:] / changed[0]) * scale.take(tokens)

        for rows in _growing_batches(first, 0):
            count(rows)
        held_out = np.vstack([self._scores(rows, weights) for rows in _blocks(last)])
        for rows in _growing_batches(last, len(first)):
            count(rows)
        return Pass(held_out, errors)

    def totals(self, amounts: Floats) -> Floats:
        """By class and token, the sum of the amounts of the messages that hold it."""
        totals = np.zeros(self._shape)
        for rows in _blocks(amounts.nonzero()[0]):
            self._add(totals, rows, amounts[rows])
        return totals

    def _errors(self, rows: Labels, weights: Table) -> Floats:
        scores, own = self._scores(rows, weights), (np.arange(len(rows)), self._labels[rows])
        scores[own] -= _MARGIN
        errors = 1 - probabilities(scores)[own]
        return errors * (errors > _NEGLIGIBLE_ERROR)

    def _scores(self, rows: Labels, weights: Table) -> Floats:
        return balanced_scores(weights, self._tokens(rows), self._sizes[rows], self._lengths[rows])

    def _add(self, counts: Floats, rows: Labels, amounts: Floats) -> Labels:
        """Add each row's amount to its tokens' counts in its class. Gives those tokens."""
        tokens, sizes = self._tokens(rows), self._sizes[rows]
        cells = tokens + (self._labels[rows] * self._shape[1]).repeat(sizes)
        np.add.at(counts.ravel(), cells, amounts.repeat(sizes))
        return tokens

    def _tokens(self, rows: Labels) -> Labels:
        return np.concatenate([self._rows[row] for row in rows.tolist()], dtype=np.intp)


def token_scale(holders: Table) -> Table:
    """The root of each token's plain naive Bayes log-ratio, which quiets tokens common to all.

    `holders` has, by class and token, the number of messages that hold it.
    """
    sizes = holders.sum(axis=1, keepdims=True) + 1
    rates = holders * (sizes.sum() / sizes) + _SCALE_SMOOTHING
    scale: Table = np.sqrt(np.log(rates.max(axis=0) / rates.min(axis=0)))
    scale[~holders.any(axis=0)] = _UNSEEN_SCALE
    return scale


def _growing_batches(rows: Labels, before: int) -> Iterator[Labels]:
    start = 0
    while start < len(rows):
        size = min(_SMALLEST_BATCH + int((before + start) * _BATCH_SHARE), _LARGEST_BATCH)
        yield rows[start : start + size]
        start += size


def _blocks(rows: Labels) -> list[Labels]:
    return [rows[start : start + _LARGEST_BATCH] for start in range(0, len(rows), _LARGEST_BATCH)]
