"""Bags of tokens to a vocabulary and a sparse matrix of counts."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamnb.address_space import require_room_for
from spamnb.features.key_arrays import Keys
from spamnb.features.keys import HEAD, KEY_BYTES, KEY_MASK, REPEAT, token_key
from spamnb.features.measurements import NAMES
from spamnb.features.vocabulary import Numbers, Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Small enough to stay in the processor's cache.
_BLOCK_MESSAGES, _BLOCK_CELLS = 256, 1 << 16
_HEAD = np.dtype([("measurements", "<u4", (len(NAMES),)), ("size", "<u2")])


class Matrix(NamedTuple):
    """A row a message, as compressed sparse rows. The default method needs no SciPy to read them."""

    cells: NDArray[Any]
    """The count of each token of one message after another. None is zero."""
    columns: NDArray[np.integer]
    """The column of each cell."""
    starts: NDArray[np.integer]
    """Each row's first cell, and then the number of cells."""
    keys: Keys
    """The vocabulary, as each column's `token_key` in rising order. Numbers merge much faster."""
    measurements: NDArray[np.int64]

    @classmethod
    def of(cls, counts: "csr_array", keys: Keys, measurements: NDArray[np.int64]) -> "Matrix":
        return cls(counts.data, counts.indices, counts.indptr, keys, measurements)

    @property
    def counts(self) -> "csr_array":
        """It shares our arrays."""
        require_room_for("scipy")
        from scipy.sparse import csr_array

        arrays: Any = self.cells, self.columns, self.starts
        return csr_array(arrays, (len(self.starts) - 1, len(self.keys)))

    def rows(self, chosen: NDArray[np.intp]) -> "Matrix":
        return Matrix.of(self.counts[chosen], self.keys, self.measurements[chosen])

    def document_counts(self) -> NDArray[np.int64]:
        """How many messages hold each token."""
        found = np.zeros(len(self.keys), np.int64)
        np.add.at(found, self.columns, 1)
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
        return Matrix.of(self.counts[:, np.flatnonzero(keep)], self.keys[keep], self.measurements)


def build_matrix(packed_bags: Iterable[bytes], *, counted: bool = True) -> Matrix:
    """From bags that `keys.pack` made. Unless `counted`, a cell only says that a token is there."""
    vocabulary, remaining = Vocabulary(), iter(packed_bags)
    # Growing buffers, since a list of blocks and its concatenation would double the peak memory.
    numbers, counts, heads = bytearray(), bytearray(), bytearray()
    while block := list(islice(remaining, _BLOCK_MESSAGES)):
        block_heads = b"".join([bag[: HEAD.size] for bag in block])
        sizes = np.frombuffer(block_heads, _HEAD)["size"].astype(np.intp)
        ends = (HEAD.size + KEY_BYTES * sizes).tolist()
        keys = _keys([bag[HEAD.size : end] for bag, end in zip(block, ends, strict=True)])
        numbers += vocabulary.numbers(keys).data
        heads += block_heads
        if counted:
            counts += _counts([bag[end:] for bag, end in zip(block, ends, strict=True)], sizes).data
    columns, rows = np.frombuffer(numbers, np.int32), np.frombuffer(heads, _HEAD)
    sorted_keys = _renumber_by_key(columns, vocabulary.keys)
    starts: NDArray[Any] = np.zeros(len(rows) + 1, np.int32 if len(columns) < 2**31 else np.int64)
    np.cumsum(rows["size"], out=starts[1:])
    # One True that stands for every cell takes no memory.
    cells = np.frombuffer(counts, np.int16) if counted else np.broadcast_to(True, len(columns))
    return Matrix(cells, columns, starts, sorted_keys, rows["measurements"].astype(np.int64))


def _keys(pieces: list[bytes]) -> Keys:
    data = b"".join([*pieces, b"\0\0"])
    # Each key is read as eight bytes, of which the last two belong to the next.
    overlapping = np.ndarray(len(data) // KEY_BYTES, "<u8", data, strides=(KEY_BYTES,))
    keys: Keys = overlapping & np.uint64(KEY_MASK)
    return keys


def _counts(repeats: list[bytes], sizes: NDArray[np.intp]) -> NDArray[np.int16]:
    """For each key of some bags, from each bag's repeats and its number of keys."""
    places, repeated = np.frombuffer(b"".join(repeats), "<u2").reshape(-1, 2).T
    firsts = np.repeat(sizes.cumsum() - sizes, [len(each) // REPEAT.size for each in repeats])
    counts = np.ones(sizes.sum(), np.int16)
    counts[firsts + places] = repeated
    return counts


def _renumber_by_key(columns: Numbers, keys: Keys) -> Keys:
    """In place, so that the columns do not depend on the order of the bags. Gives the sorted keys."""
    order = np.argsort(keys)
    ranks = np.empty(len(keys), np.int32)
    ranks[order] = np.arange(len(keys))
    for start in range(0, len(columns), _BLOCK_CELLS):
        block = columns[start : start + _BLOCK_CELLS]
        block[:] = ranks.take(block)
    return keys[order]
