"""Bags of tokens to a vocabulary and a sparse matrix of counts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import Bag, token_key

_NO_KEYS = np.zeros(0, np.uint64)


class Matrix(NamedTuple):
    """A row a message."""

    counts: csr_array
    keys: NDArray[np.uint64]
    """The vocabulary, as each column's `token_key` in rising order. Numbers merge much faster."""
    measurements: NDArray[np.int64]

    def rows(self, chosen: NDArray[np.intp]) -> "Matrix":
        return Matrix(self.counts[chosen], self.keys, self.measurements[chosen])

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


def build_matrix(packed_bags: Iterable[bytes]) -> Matrix:
    hashed, measurements = [], []
    for bag in map(Bag.unpack, packed_bags):
        tokens = bag.tokens()
        hashed.append(np.fromiter(map(token_key, tokens), np.uint64, len(tokens)))
        measurements.append(bag.measurements)
    keys, columns = np.unique(np.concatenate([_NO_KEYS, *hashed]), return_inverse=True)
    row_starts = np.arange(len(hashed) + 1) * len(keys)
    cells, counts = np.unique(
        np.repeat(row_starts[:-1], list(map(len, hashed))) + columns, return_counts=True
    )
    ends = cells.searchsorted(row_starts).astype(np.int32)
    arrays = counts.astype(np.int16), (cells % max(len(keys), 1)).astype(np.int32), ends
    return Matrix(
        csr_array(arrays, (len(hashed), len(keys))),
        keys,
        np.array(measurements, np.int64).reshape(-1, len(NAMES)),
    )


def stack(blocks: Iterable[Matrix]) -> Matrix:
    """One matrix from blocks that were built apart, each with its own vocabulary."""
    # Growing buffers, since a list of blocks and its concatenation would double the peak memory.
    indices, counts, lengths, measurements = bytearray(), bytearray(), [0], bytearray()
    vocabularies = []
    for block in blocks:
        vocabularies.append((block.keys, len(indices) // 4, block.counts.nnz))
        indices += block.counts.indices.tobytes()
        counts += block.counts.data.tobytes()
        lengths += np.diff(block.counts.indptr).tolist()
        measurements += block.measurements.tobytes()
    keys = np.concatenate([_NO_KEYS, *(own for own, _, _ in vocabularies)])
    keys.sort()  # np.unique would take a copy, and may hash, which is slower here
    keys = np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
    columns = np.frombuffer(indices, np.int32)
    for own, start, size in vocabularies:
        columns[start : start + size] = keys.searchsorted(own)[columns[start : start + size]]
    ends = np.cumsum(lengths, dtype=np.int32 if len(columns) < 2**31 else np.int64)
    return Matrix(
        csr_array((np.frombuffer(counts, np.int16), columns, ends), (len(ends) - 1, len(keys))),
        keys,
        np.frombuffer(measurements, np.int64).reshape(-1, len(NAMES)),
    )


def token_names(packed_bags: Iterable[bytes]) -> dict[int, str]:
    """The readable token for each key."""
    tokens: set[bytes] = set()
    for bag in map(Bag.unpack, packed_bags):
        tokens.update(bag.marks, bag.words)
    return {token_key(token): token.decode() for token in tokens}
