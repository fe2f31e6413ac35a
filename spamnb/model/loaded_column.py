"""A whole column of the tables in arrays: a fifth of a dict's memory, and fewer cache misses."""

from collections.abc import Collection

import numpy as np

from spamnb.model.tables import Tables


class LoadedColumn:
    """Keys are hashes, so their top bits say where they lie when sorted, to within a few places."""

    def __init__(self, index: int, sources: list[Tables]) -> None:
        layouts = [np.dtype([("key", "<u8"), ("row", "<f8", (t.width,))]) for t in sources]
        records = [
            np.frombuffer(t.records(), layout) for t, layout in zip(sources, layouts, strict=True)
        ]
        keys, places = np.unique(np.concatenate([r["key"] for r in records]), return_inverse=True)
        values = np.bincount(places, np.concatenate([r["row"][:, index] for r in records]))
        bits = max(len(keys).bit_length(), 1)
        self._shift = np.uint64(64 - bits)
        sharing = np.bincount((keys >> self._shift).view(np.int64), minlength=1 << bits)
        self._starts = (sharing.cumsum() - sharing).astype(np.int32)
        reach = max(int(sharing.max()), 1)
        self._keys, self._values = np.pad(keys, (0, reach)), np.pad(values, (0, reach))
        self._windows = np.lib.stride_tricks.sliding_window_view(self._keys, reach)

    def values(self, keys: Collection[int]) -> list[float]:
        wanted = np.fromiter(keys, np.uint64, len(keys))
        places = self._starts.take((wanted >> self._shift).view(np.int64))
        places = places + (self._windows[places] == wanted[:, None]).argmax(axis=1)
        found: list[float] = (
            self._values.take(places) * (self._keys.take(places) == wanted)
        ).tolist()
        return found
