"""Naive Bayes counts in which a message weighs as much as it surprised.

Plain counting lets a thousand easy messages drown the few near the border, and counts correlated
tokens as independent evidence. Here each message is scored before it is counted, and counts with
the probability that went to wrong classes (discriminative frequency estimation):

    error(message)      = 1 - P(its class | its tokens, the counts so far)
    count(token, class) = alpha + Σ error(message), over the class's messages with the token
    weight(token, class) = scale(token) × log(count(token, class) / count(token, ham))
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamnb.bayes.base import SPAM, Counts, Flags, Floats, Labels, probabilities
from spamnb.bayes.word_tables import balanced_scores

# Single precision halves the memory, and the time spent fetching weights.
Table = NDArray[np.float32]

# A message is counted as if it had scored this much worse, so a narrow win still teaches.
_MARGIN = 1.0
# Ham's counts also grow from its contest with spam, and would swamp those of a further class.
_FURTHER_CLASS_MARGIN = 3.0
_NEGLIGIBLE_ERROR = 0.03
# Early messages change the counts most, so a batch is a small share of what came before it.
_SMALLEST_BATCH, _LARGEST_BATCH, _BATCH_SHARE = 4, 256, 1 / 24
_SCALE_SMOOTHING = 1.5
_UNSEEN_SCALE = 1.0
_BLOCK_TOKENS = 1 << 15  # few enough to stay in the processor's cache
_SMALLEST_ALPHA = 1e-30  # that single precision can hold


class Rows(NamedTuple):
    """Which tokens each message holds."""

    columns: NDArray[np.integer]
    """Those of one message after another."""
    starts: NDArray[np.integer]
    """Where each message's begin, and then where the last one's end."""
    column_count: int

    @classmethod
    def of(cls, counts: Counts) -> "Rows":
        from spamnb.bayes.sparse import without_zeros  # SciPy is slow to import

        matrix = without_zeros(counts)
        return cls(matrix.indices, matrix.indptr, matrix.shape[1])


class Messages:
    """Labelled rows of a matrix, laid out to be read a few at a time."""

    def __init__(self, matrix: Rows, labels: Labels, lengths: Labels) -> None:
        """`lengths` are the messages' numbers of tokens, with any that the matrix leaves out."""
        self.labels, self._lengths, self._sizes = labels, lengths, np.diff(matrix.starts)
        self.table_shape = max(int(labels.max()), SPAM) + 1, matrix.column_count
        """A row a class and a column a token."""
        self._columns, self._column_type = matrix.columns.data, matrix.columns.dtype
        self._starts = matrix.starts

    def totals(self, amounts: NDArray[Any]) -> Table:
        """By class and token, the sum of the amounts of the messages that hold it."""
        totals = np.zeros(self.table_shape, np.float32)
        for rows in _blocks(amounts.nonzero()[0]):
            self.add(totals, rows, amounts[rows])
        return totals

    def add(self, counts: Table, rows: Labels, amounts: NDArray[Any]) -> Labels:
        """Add each row's amount to its tokens' counts in its class. Gives those tokens."""
        tokens, sizes = self._tokens(rows), self._sizes[rows]
        cells = tokens + (self.labels[rows] * self.table_shape[1]).repeat(sizes)
        np.add.at(counts.ravel(), cells, amounts.astype(np.float32).repeat(sizes))
        return tokens

    def scores(self, rows: Labels, weights: Table) -> Floats:
        return balanced_scores(weights, self._tokens(rows), self._sizes[rows], self._lengths[rows])

    def _tokens(self, rows: Labels) -> Labels:
        # Joining views is several times as fast as having SciPy pick a few rows.
        spans = zip(self._starts[rows].tolist(), self._starts[rows + 1].tolist(), strict=True)
        joined = b"".join([self._columns[start:end] for start, end in spans])
        return np.frombuffer(joined, self._column_type).astype(np.intp)


class Tally:
    """The counts of one pass through the mail, in one order."""

    def __init__(self, messages: Messages, trusted: Flags, scale: Table, alpha: float) -> None:
        """Only `trusted` messages are counted."""
        self._messages, self._trusted, self._scale, self._alpha = messages, trusted, scale, alpha
        classes, tokens = messages.table_shape
        self._sums = np.zeros((classes, tokens), np.float32)
        self._weights = np.zeros((classes - 1, tokens), np.float32)
        self._seen = 0
        self.errors = np.zeros(len(trusted))
        """For each message given to `count`, trusted or not; 0 where it is negligible."""

    def count(self, rows: Labels) -> None:
        while len(rows):
            size = min(_SMALLEST_BATCH + int(self._seen * _BATCH_SHARE), _LARGEST_BATCH)
            batch, rows = rows[:size], rows[size:]
            self._count_batch(batch)
            self._seen += len(batch)

    def scores(self, rows: Labels) -> Floats:
        """By message and class, from the counts so far."""
        return np.vstack([self._messages.scores(block, self._weights) for block in _blocks(rows)])

    def rescale(self, scale: Table) -> None:
        self._scale = scale
        self._weigh(np.flatnonzero(self._sums.any(axis=0)))

    def _count_batch(self, rows: Labels) -> None:
        scores = self._messages.scores(rows, self._weights)
        labels = self._messages.labels[rows]
        own = np.arange(len(rows)), labels
        scores[own] -= np.where(labels > SPAM, _FURTHER_CLASS_MARGIN, _MARGIN)
        errors: Floats = 1 - probabilities(scores)[own]
        errors[errors <= _NEGLIGIBLE_ERROR] = 0
        self.errors[rows] = errors
        counted = np.flatnonzero(errors * self._trusted[rows])
        if len(counted):
            self._weigh(self._messages.add(self._sums, rows[counted], errors[counted]))

    def _weigh(self, tokens: Labels) -> None:
        ratios = log_ratios(self._sums.take(tokens, axis=1), self._alpha)
        self._weights[:, tokens] = ratios * self._scale.take(tokens)


def log_ratios(sums: Table, alpha: float) -> Table:
    """log((sum + alpha) / (ham's sum + alpha)), for each class but ham."""
    logs = np.log(sums + max(alpha, _SMALLEST_ALPHA))
    ratios: Table = logs[1:] - logs[0]
    return ratios


def token_scale(holders: Table) -> Table:
    """The root of each token's plain naive Bayes log-ratio, which quiets tokens common to all.

    `holders` has, by class and token, the number of messages that hold it.
    """
    sizes = holders.sum(axis=1, keepdims=True) + 1
    to_equal_sizes, scale = sizes.sum() / sizes, np.empty(holders.shape[1], np.float32)
    for start in range(0, len(scale), _BLOCK_TOKENS):
        block = holders[:, start : start + _BLOCK_TOKENS]
        rates = block * to_equal_sizes + _SCALE_SMOOTHING
        roots = np.sqrt(np.log(rates.max(axis=0) / rates.min(axis=0)))
        scale[start : start + _BLOCK_TOKENS] = np.where(block.any(axis=0), roots, _UNSEEN_SCALE)
    return scale


def _blocks(rows: Labels) -> list[Labels]:
    return [rows[start : start + _LARGEST_BATCH] for start in range(0, len(rows), _LARGEST_BATCH)]
