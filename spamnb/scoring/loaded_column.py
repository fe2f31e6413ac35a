"""A whole column of the tables in arrays: a third of a dict's memory, and fewer cache misses."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from spamnb.features.keys import KEY_BITS, KEY_MASK
from spamnb.scoring.tables import Tables

_LAST_KEY = np.uint64(2**64 - 1)


def keyed_rows(tables: Tables) -> tuple[NDArray[np.uint64], NDArray[np.float64]]:
    """Every key, and its row of numbers."""
    layout = np.dtype([("key", "<u8"), ("row", "<f8", (tables.width,))])
    records = np.frombuffer(tables.records(), layout)
    return records["key"] & np.uint64(KEY_MASK), records["row"]


class LoadedColumn:
    """Keys are hashes, so their top bits say where they lie when sorted, to within a few places."""

    def __init__(self, index: int, sources: list[Tables]) -> None:
        listed, rows = zip(*map(keyed_rows, sources), strict=True)
        keys, places = np.unique(np.concatenate(listed), return_inverse=True)
        values = np.bincount(places, np.concatenate([each[:, index] for each in rows]))
        bits = max(len(keys).bit_length(), 1)
        self._shift = np.uint64(KEY_BITS - bits)
        sharing = np.bincount((keys >> self._shift).view(np.int64), minlength=1 << bits)
        self._starts = sharing.cumsum() - sharing
        steps = [1 << n for n in reversed(range(int(sharing.max()).bit_length()))]
        spare = (0, sum(steps) + 1)
        self._keys, self._values = (
            np.pad(keys, spare, constant_values=_LAST_KEY),
            np.pad(values, spare),
        )
        self._steps = [(step, self._keys[step - 1 :]) for step in steps]

    def values(self, keys: Collection[int]) -> list[float]:
        wanted = np.fromiter(keys, np.uint64, len(keys))
        places = self._starts.take((wanted >> self._shift).view(np.int64))
        for step, ahead in self._steps:  # a binary search of those few places
            places += step * (ahead.take(places) < wanted)
        found: list[float] = (
            self._values.take(places) * (self._keys.take(places) == wanted)
        ).tolist()
        return found
