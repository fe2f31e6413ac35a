"""Bags of tokens to a vocabulary and a sparse matrix of counts."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spamnb.features.keys import ENTRY_BYTES, KEY_MASK, MEASUREMENTS, MOST_COUNT, token_key
from spamnb.features.measurements import NAMES
from spamnb.features.vocabulary import Keys, Numbers, Vocabulary

# Small enough to stay in the processor's cache.
_BLOCK_MESSAGES, _BLOCK_CELLS = 256, 1 << 16


class Matrix(NamedTuple):
    """A row a message."""

    counts: csr_array
    keys: NDArray[np.uint64]
    """The vocabulary, as each column's `token_key` in rising order. Numbers merge much faster."""
    measurements: NDArray[np.int64]

    def rows(self, chosen: NDArray[np.intp]) -> "Matrix":
        return self._replace(counts=self.counts[chosen], measurements=self.measurements[chosen])

    def document_counts(self) -> NDArray[np.int64]:
        """How many messages hold each token."""
        found = np.zeros(len(self.keys), np.int64)
        np.add.at(found, self.counts.indices, 1)
        return found

    def restricted(
        self, min_count: int = 1, max_size: int | None = None, allowed: Sequence[str] | None = None
    ) -> "Matrix":
        """Keep the allowed tokens that enough messages hold, the commonest first."""
        found = self.document_counts()
        keep = found >= min_count
        if allowed is not None:
            listed = np.array([token_key(token.encode()) for token in allowed], np.uint64)
            keep &= np.isin(self.keys, listed)
        if max_size is not None:
            keep[np.argsort(-found * keep, kind="stable")[max_size:]] = False
        if keep.all():
            return self
        return Matrix(self.counts[:, np.flatnonzero(keep)], self.keys[keep], self.measurements)


def build_matrix(packed_bags: Iterable[bytes], *, counted: bool = True) -> Matrix:
    """From bags that `keys.pack` made. Unless `counted`, a cell only says that a token is there."""
    vocabulary, remaining = Vocabulary(), iter(packed_bags)
    # Growing buffers, since a list of blocks and its concatenation would double the peak memory.
    numbers, counts, measurements, lengths = bytearray(), bytearray(), bytearray(), [0]
    while block := list(islice(remaining, _BLOCK_MESSAGES)):
        data = b"".join([*(bag[MEASUREMENTS.size :] for bag in block), b"\0"])
        # Each entry is read as eight bytes, of which the last belongs to the next.
        entries = np.ndarray(len(data) // ENTRY_BYTES, "<u8", data, strides=(ENTRY_BYTES,)).copy()
        numbers += vocabulary.numbers(entries >> 8 & KEY_MASK).data
        counts += (entries.astype(np.int16) & MOST_COUNT).data if counted else b"\1" * len(entries)
        measurements += b"".join([bag[: MEASUREMENTS.size] for bag in block])
        lengths += [(len(bag) - MEASUREMENTS.size) // ENTRY_BYTES for bag in block]
    columns = np.frombuffer(numbers, np.int32)
    keys = _renumber_by_key(columns, vocabulary.keys)
    ends = np.cumsum(lengths, dtype=np.int32 if len(columns) < 2**31 else np.int64)
    cells: NDArray[Any] = np.frombuffer(counts, np.int16 if counted else np.bool_)
    matrix = csr_array((cells, columns, ends), (len(ends) - 1, len(keys)))
    matrix.sum_duplicates()
    amounts = np.frombuffer(measurements, "<u4").astype(np.int64)
    return Matrix(matrix, keys, amounts.reshape(-1, len(NAMES)))


def _renumber_by_key(columns: Numbers, keys: Keys) -> Keys:
    """In place, so that the columns do not depend on the order of the bags. Gives the sorted keys."""
    order = np.argsort(keys)
    ranks = np.empty(len(keys), np.int32)
    ranks[order] = np.arange(len(keys))
    for start in range(0, len(columns), _BLOCK_CELLS):
        block = columns[start : start + _BLOCK_CELLS]
        block[:] = ranks.take(block)
    return keys[order]
