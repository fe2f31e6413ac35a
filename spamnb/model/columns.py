"""One number a token, read from the tables in whichever way is cheaper."""

from collections.abc import Collection, Iterable
from itertools import repeat

from spamnb.model.tables import Tables, token_key

# Fetching one row takes about as long as loading this many, so a column is loaded whole once
# fetching has cost as much. One delivery never gets there, and a bulk run soon does.
_ROWS_A_FETCH = 12
_MOST_ROWS_HELD = 3_000_000
_MOST_FETCHES_HELD = 300_000


class Column:
    """The sum of one column over some tables. Unknown tokens have 0."""

    def __init__(self, index: int, sources: list[Tables]) -> None:
        self._index, self._sources = index, sources
        self._held: dict[int, float] = {}
        self._whole = False
        self._rows = sum(tables.row_count for tables in sources)

    def __getitem__(self, token: bytes) -> float:
        return next(iter(self.values([token_key(token)])))

    def __setitem__(self, token: bytes, value: float) -> None:
        """In memory only."""
        self._held[token_key(token)] = value

    def values(self, keys: Collection[int]) -> Iterable[float]:
        """For each `token_key`, in order."""
        if not self._whole:
            if self._rows <= min(_ROWS_A_FETCH * (len(self._held) + len(keys)), _MOST_ROWS_HELD):
                self._load()
            else:
                self._fetch(keys)
        return map(self._held.get, keys, repeat(0.0))

    def _fetch(self, keys: Collection[int]) -> None:
        if len(self._held) > _MOST_FETCHES_HELD:
            self._held = {}
        held, index = self._held, self._index
        for key in keys:
            if key not in held:
                value = 0.0
                for tables in self._sources:
                    if row := tables.row_at(key):
                        value += row[index]
                held[key] = value

    def _load(self) -> None:
        *overlays, tables = self._sources
        whole = tables.column(self._index)
        for overlay in overlays:
            for key, value in overlay.column(self._index).items():
                whole[key] = value + whole.get(key, 0.0)
        whole.update(self._held)
        self._held, self._whole = whole, True
