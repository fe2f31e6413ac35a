"""One number a token, read from the tables in whichever way is cheaper."""

import sys
from collections.abc import Callable, Collection, Iterable

from spamnb.scoring.tables import Tables

# A column is loaded whole once fetching single rows has cost as much as loading would. One
# delivery never gets there, and a bulk run soon does.
_ROWS_LOADED_A_FETCH = 50
_FETCHES_TO_IMPORT_NUMPY = 30_000


class Column:
    """The sum of one column over some tables. Unknown tokens have 0."""

    def __init__(self, index: int, sources: list[Tables]) -> None:
        self._index, self._sources = index, sources
        self._fetched: dict[int, float] = {}
        self._look_up: Callable[[Collection[int]], list[float]] | None = None
        self._most_fetches: float = sum(t.row_count for t in sources) / _ROWS_LOADED_A_FETCH

    def __getitem__(self, key: int) -> float:
        return self._fetched[key] if key in self._fetched else self._fetch(key)

    def __setitem__(self, key: int, value: float) -> None:
        """In memory only."""
        self._fetched[key] = value
        self._look_up, self._most_fetches = None, float("inf")

    def values(self, keys: Collection[int]) -> Iterable[float]:
        """For each `token_key`, in order."""
        fetched = self._fetched
        if self._look_up is None:
            importing = 0 if "numpy" in sys.modules else _FETCHES_TO_IMPORT_NUMPY
            if len(fetched) <= self._most_fetches + importing:
                return [fetched[key] if key in fetched else self._fetch(key) for key in keys]
        return (self._look_up or self.load())(keys)

    def load(self) -> Callable[[Collection[int]], list[float]]:
        from spamnb.scoring.loaded_column import LoadedColumn

        self._look_up = LoadedColumn(self._index, self._sources).values
        self._fetched.clear()
        return self._look_up

    def _fetch(self, key: int) -> float:
        value = 0.0
        for tables in self._sources:
            if row := tables.row_at(key):
                value += row[self._index]
        if self._look_up is None:
            self._fetched[key] = value
        return value
