"""A whole column of the tables in arrays: a third of a dict's memory, and fewer cache misses."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from spamnb.features.key_arrays import Keys, distinct_keys, key_array
from spamnb.features.keys import KEY_BITS, KEY_MASK
from spamnb.scoring.tables import Tables

_PAST_ALL_KEYS = np.uint64(KEY_MASK + 1)
_SLOTS_A_KEY = 4  # at least, so that few keys share one


def record_layout(width: int) -> np.dtype[np.void]:
    return np.dtype([("key", "<u8"), ("row", "<f8", (width,))])


def keyed_rows(tables: Tables) -> tuple[Keys, NDArray[np.float64]]:
    """Every key, and its row of numbers."""
    records = np.frombuffer(tables.records(), record_layout(tables.width))
    return records["key"] & np.uint64(KEY_MASK), records["row"]


class LoadedColumn:
    """Keys are hashes, so their top bits choose a slot that says where they lie when sorted."""

    def __init__(self, index: int, sources: list[Tables]) -> None:
        listed, rows = zip(*map(keyed_rows, sources), strict=True)
        keys, places = np.unique(np.concatenate(listed), return_inverse=True)
        values = np.bincount(places, np.concatenate([each[:, index] for each in rows]))
        self._keys, self._values = np.append(keys, _PAST_ALL_KEYS), np.append(values, 0.0)
        bits = (_SLOTS_A_KEY * len(keys)).bit_length()
        self._shift = np.uint64(KEY_BITS - bits)
        # Each slot has the place of its first key. An empty one has the place past them all.
        slots, firsts = np.unique(keys >> self._shift, return_index=True)
        self._firsts = np.full(1 << bits, len(keys), np.int32)
        self._firsts[slots] = firsts

    def at(self, wanted: Keys) -> NDArray[np.float64]:
        places = self._firsts.take((wanted >> self._shift).view(np.int64)).astype(np.intp)
        later = (self._keys.take(places) < wanted).nonzero()[0]
        places[later] = self._keys.searchsorted(wanted[later])
        values: NDArray[np.float64] = self._values.take(places)
        values[self._keys.take(places) != wanted] = 0
        return values

    def values(self, keys: Collection[int]) -> list[float]:
        found: list[float] = self.at(np.fromiter(keys, np.uint64, len(keys))).tolist()
        return found

    def token_values(self, tokens: Iterable[bytes]) -> list[float]:
        found: list[float] = self.at(key_array(tokens)).tolist()
        return found

    def totals(self, tokens: Iterable[bytes]) -> tuple[int, float, float]:
        """As `Column.totals`. `accumulate` adds in turn, where `sum` would round otherwise."""
        values = self.at(distinct_keys(tokens))
        if not len(values):
            return 0, 0.0, 0.0
        add_up = np.add.accumulate
        return len(values), add_up(values).item(-1), add_up(np.abs(values)).item(-1)
