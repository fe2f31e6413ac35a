"""Remember what pieces of markup came to, as senders use the same ones again and again.

One result holds others, as a template holds its tags, so all memos share one budget and are emptied
together. `lru_cache` bounds only the number of entries, and a sender chooses their size.
"""

from collections.abc import Callable, Sized
from typing import Protocol, TypeVar

Key = TypeVar("Key", bound=Sized)
Result = TypeVar("Result")

_MOST_BYTES = 50_000_000
_BYTES_AN_ENTRY, _BYTES_A_CHARACTER = 200, 2


class _Clearable(Protocol):
    def clear(self) -> None: ...


class _Budget:
    def __init__(self) -> None:
        self.memos: list[_Clearable] = []
        self.spent = 0
        """About how many bytes they hold. Whoever keeps more than a key's text adds that here."""

    def renew_if_spent(self) -> None:
        """Between pages. One page can add only in proportion to its size."""
        if self.spent > _MOST_BYTES:
            for memo in self.memos:
                memo.clear()
            self.spent = 0


BUDGET = _Budget()


class Memo(dict[Key, Result]):
    """`memo[key]` is `work(key)`."""

    def __init__(self, work: Callable[[Key], Result]) -> None:
        self._work = work
        BUDGET.memos.append(self)

    def __missing__(self, key: Key) -> Result:
        BUDGET.spent += _BYTES_A_CHARACTER * len(key) + _BYTES_AN_ENTRY
        result = self[key] = self._work(key)
        return result
