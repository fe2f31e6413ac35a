"""Bags of tokens to a vocabulary and a sparse matrix of counts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import Bag


class Matrix(NamedTuple):
    """A row a message."""

    counts: csr_array
    vocabulary: list[bytes]
    measurements: NDArray[np.int64]

    def rows(self, chosen: NDArray[np.intp]) -> "Matrix":
        return Matrix(self.counts[chosen], self.vocabulary, self.measurements[chosen])

    def document_counts(self) -> NDArray[np.int64]:
        """How many messages hold each token."""
        found = np.zeros(len(self.vocabulary), np.int64)
        np.add.at(found, self.counts.indices, 1)
        return found

    def restricted(
        self, min_count: int = 1, max_size: int | None = None, allowed: Sequence[str] | None = None
    ) -> "Matrix":
        """Keep the allowed tokens that enough messages hold, the commonest first."""
        found = self.document_counts()
        keep = found >= min_count
        if allowed is not None:
            listed = {token.encode() for token in allowed}
            keep &= np.fromiter(map(listed.__contains__, self.vocabulary), bool, len(keep))
        if max_size is not None:
            keep[np.argsort(-found * keep, kind="stable")[max_size:]] = False
        if keep.all():
            return self
        vocabulary = list(compress(self.vocabulary, keep.tolist()))
        return Matrix(self.counts[:, np.flatnonzero(keep)], vocabulary, self.measurements)


def build_matrix(packed_bags: Iterable[bytes]) -> Matrix:
    """Tokens are numbered in the order that they first appear."""
    columns: defaultdict[bytes, int] = defaultdict(count().__next__)
    indices: list[int] = []
    ends, measurements = [0], []
    for bag in map(Bag.unpack, packed_bags):
        indices += map(columns.__getitem__, bag.tokens())
        ends.append(len(indices))
        measurements.append(bag.measurements)
    shape = (len(measurements), len(columns))
    numbered = np.fromiter(indices, np.int32, len(indices))
    counts = csr_array((np.ones(len(indices), np.int16), numbered, np.array(ends, np.int32)), shape)
    # Going by columns and back sorts each row in linear time, which summing duplicates needs.
    counts = counts.tocsc().tocsr()
    counts.sum_duplicates()
    return Matrix(counts, list(columns), np.array(measurements, np.int64).reshape(-1, len(NAMES)))


def stack(blocks: Iterable[Matrix]) -> Matrix:
    """One matrix from blocks that were built apart, each with its own vocabulary."""
    columns: defaultdict[bytes, int] = defaultdict(count().__next__)
    # Growing buffers, since a list of blocks and its concatenation would double the peak memory.
    indices, counts, lengths, measurements = bytearray(), bytearray(), [0], bytearray()
    for block in blocks:
        renumbered = np.fromiter(map(columns.__getitem__, block.vocabulary), np.int32)
        indices += renumbered[block.counts.indices].data
        counts += block.counts.data.tobytes()
        lengths += np.diff(block.counts.indptr).tolist()
        measurements += block.measurements.tobytes()
    ends = np.cumsum(lengths, dtype=np.int32 if len(counts) < 2**32 else np.int64)
    arrays = (np.frombuffer(counts, np.int16), np.frombuffer(indices, np.int32), ends)
    return Matrix(
        csr_array(arrays, (len(ends) - 1, len(columns))),
        list(columns),
        np.frombuffer(measurements, np.int64).reshape(-1, len(NAMES)),
    )
