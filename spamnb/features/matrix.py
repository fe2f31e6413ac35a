"""Bags of tokens to a vocabulary and a sparse matrix of counts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spamnb.features.keys import ENTRY_BYTES, IS_WORD, KEY_MASK, MEASUREMENTS, MOST_COUNT, token_key
from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import Bag

_NO_KEYS = np.zeros(0, np.uint64)


class Matrix(NamedTuple):
    """A row a message."""

    counts: csr_array
    keys: NDArray[np.uint64]
    """The vocabulary, as each column's `token_key` in rising order. Numbers merge much faster."""
    measurements: NDArray[np.int64]
    is_word: NDArray[np.bool_]
    """For each column, whether it is a word of the text, and not from the header, links or form."""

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
        return Matrix(
            self.counts[:, np.flatnonzero(keep)],
            self.keys[keep],
            self.measurements,
            self.is_word[keep],
        )


def build_matrix(packed_bags: Sequence[bytes]) -> Matrix:
    """From bags that `keys.pack` made."""
    data = b"".join([*(bag[MEASUREMENTS.size :] for bag in packed_bags), b"\0"])
    # Each entry is read as eight bytes, of which the last belongs to the next.
    entries = np.ndarray(len(data) // ENTRY_BYTES, "<u8", data, strides=(ENTRY_BYTES,))
    keys, columns = np.unique(entries >> 8 & KEY_MASK, return_inverse=True)
    is_word = np.zeros(len(keys), bool)
    is_word[columns[entries & IS_WORD > 0]] = True
    lengths = [(len(bag) - MEASUREMENTS.size) // ENTRY_BYTES for bag in packed_bags]
    ends = np.cumsum([0, *lengths], dtype=np.int32)
    counts = csr_array(
        ((entries & MOST_COUNT).astype(np.int16), columns.astype(np.int32), ends),
        (len(packed_bags), len(keys)),
    )
    counts.sum_duplicates()
    measurements = np.array([MEASUREMENTS.unpack_from(bag) for bag in packed_bags], np.int64)
    return Matrix(counts, keys, measurements.reshape(-1, len(NAMES)), is_word)


def stack(blocks: Iterable[Matrix]) -> Matrix:
    """One matrix from blocks that were built apart, each with its own vocabulary."""
    # Growing buffers, since a list of blocks and its concatenation would double the peak memory.
    indices, counts, lengths, measurements = bytearray(), bytearray(), [0], bytearray()
    vocabularies = []
    for block in blocks:
        vocabularies.append((block.keys, block.is_word, len(indices) // 4, block.counts.nnz))
        indices += block.counts.indices.tobytes()
        counts += block.counts.data.tobytes()
        lengths += np.diff(block.counts.indptr).tolist()
        measurements += block.measurements.tobytes()
    keys = np.concatenate([_NO_KEYS, *(own for own, *_ in vocabularies)])
    keys.sort()  # np.unique would take a copy, and may hash, which is slower here
    keys = np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
    columns = np.frombuffer(indices, np.int32)
    is_word = np.zeros(len(keys), bool)
    for own, own_is_word, start, size in vocabularies:
        places = keys.searchsorted(own)
        is_word[places[own_is_word]] = True
        columns[start : start + size] = places[columns[start : start + size]]
    ends = np.cumsum(lengths, dtype=np.int32 if len(columns) < 2**31 else np.int64)
    return Matrix(
        csr_array((np.frombuffer(counts, np.int16), columns, ends), (len(ends) - 1, len(keys))),
        keys,
        np.frombuffer(measurements, np.int64).reshape(-1, len(NAMES)),
        is_word,
    )


def token_names(packed_bags: Iterable[bytes]) -> dict[int, str]:
    """The readable token for each key."""
    tokens: set[bytes] = set()
    for bag in map(Bag.unpack, packed_bags):
        tokens.update(bag.marks, bag.words)
    return {token_key(token): token.decode() for token in tokens}
