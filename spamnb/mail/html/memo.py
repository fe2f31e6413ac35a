"""Remember what pieces of markup came to, as senders use the same ones again and again."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
_BYTES_AN_ENTRY = 200


class Memo(dict[str, Result]):
    """`memo[text]` is `work(text)`. It starts afresh when it holds about `most_bytes`.

    `lru_cache` bounds only the number of entries, and a sender chooses their size.
    """

    def __init__(self, work: Callable[[str], Result], most_bytes: int) -> None:
        self._work, self._most_bytes = work, most_bytes
        self.bytes = 0
        """Whoever keeps more in a result than its text holds adds that here."""

    def __missing__(self, text: str) -> Result:
        self.trim()
        self.bytes += 2 * len(text) + _BYTES_AN_ENTRY
        result = self[text] = self._work(text)
        return result

    def trim(self) -> None:
        if self.bytes > self._most_bytes:
            self.clear()
            self.bytes = 0
