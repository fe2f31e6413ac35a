"""One number a token, read from the tables in whichever way is cheaper."""

import sys
from collections.abc import Collection, Iterable
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

from spamnb.features.keys import token_keys
from spamnb.scoring.tables import Tables

if TYPE_CHECKING:
    from spamnb.scoring.loaded_column import LoadedColumn

Totals = tuple[int, float, float]
"""Of some distinct tokens: their number, the sum of their values, and the sum without signs."""

# A column is loaded whole once fetching single rows has cost as much as loading would. One
# delivery never gets there, and a bulk run soon does.
_ROWS_LOADED_A_FETCH = 50
_FETCHES_TO_IMPORT_NUMPY = 30_000


class Column:
    """The sum of one column over some tables. Unknown tokens have 0."""

    def __init__(self, index: int, sources: list[Tables]) -> None:
        self._index, self._sources = index, sources
        self._fetched: dict[int, float] = {}
        self._loaded: LoadedColumn | None = None
        self._most_fetches: float = sum(t.row_count for t in sources) / _ROWS_LOADED_A_FETCH

    def __getitem__(self, key: int) -> float:
        return self._fetched[key] if key in self._fetched else self._fetch(key)

    def __setitem__(self, key: int, value: float) -> None:
        """In memory only."""
        self._fetched[key] = value
        self._loaded, self._most_fetches = None, float("inf")

    def values(self, keys: Collection[int]) -> list[float]:
        """For each `token_key`, in order."""
        if loaded := self._loaded or self._load_if_due():
            return loaded.values(keys)
        fetched = self._fetched
        return [fetched[key] if key in fetched else self._fetch(key) for key in keys]

    def token_values(self, tokens: Iterable[bytes]) -> list[float]:
        if self._loaded:
            return self._loaded.token_values(tokens)
        return self.values(token_keys(tokens))

    def totals(self, tokens: Iterable[bytes]) -> Totals:
        """A token that repeats counts once."""
        if self._loaded:
            return self._loaded.totals(tokens)
        return self.key_totals(token_keys(tokens))

    def key_totals(self, keys: Iterable[int]) -> Totals:
        # In the order of the keys, as a loaded column adds them, so that no last digit differs.
        values = self.values(sorted(set(keys)))
        return len(values), reduce(add, values, 0.0), reduce(add, map(abs, values), 0.0)

    def load(self) -> "LoadedColumn":
        from spamnb.scoring.loaded_column import LoadedColumn

        self._loaded = LoadedColumn(self._index, self._sources)
        self._fetched.clear()
        return self._loaded

    def _load_if_due(self) -> "LoadedColumn | None":
        importing = 0 if "numpy" in sys.modules else _FETCHES_TO_IMPORT_NUMPY
        return self.load() if len(self._fetched) > self._most_fetches + importing else None

    def _fetch(self, key: int) -> float:
        value = 0.0
        for tables in self._sources:
            if row := tables.row_at(key):
                value += row[self._index]
        if self._loaded is None:
            self._fetched[key] = value
        return value
