"""Put messages' bags of keys into the ledger, and take them out again."""

from collections.abc import Iterable
from typing import NamedTuple

from spamnb.features.keys import preference
from spamnb.ledger.database import Ledger, checksum, damaged

_INTO = "INTO bags VALUES (?, ?, ?, ?, ?, ?)"


class KeptBag(NamedTuple):
    tokenizer: int
    date: float | None
    """The mail's own."""
    first_read: float
    packed: bytes

    @property
    def age_counts_from(self) -> float:
        return min(self.date or self.first_read, self.first_read)


def offer(ledger: Ledger, message: int, bag: KeptBag) -> bool:
    """Keep the bag, unless the message has a better one. Says whether one was replaced."""
    if ledger.execute(f"INSERT OR IGNORE {_INTO}", (message, checksum(bag.packed), *bag)).rowcount:
        return False
    old = bag_of(ledger, message)
    if _rank(old) <= _rank(bag):
        return False
    bag = bag._replace(first_read=old.first_read)
    ledger.execute(f"REPLACE {_INTO}", (message, checksum(bag.packed), *bag))
    return True


def bag_of(ledger: Ledger, message: int) -> KeptBag:
    if not (row := ledger.execute("SELECT * FROM bags WHERE message = ?", (message,)).fetchone()):
        raise damaged(ledger.folder)
    _, expected, *fields = row
    bag = KeptBag(*fields)
    ledger.check(bag.packed, expected)
    return bag


def has_bag(ledger: Ledger, message: int) -> bool:
    return bool(ledger.execute("SELECT 1 FROM bags WHERE message = ?", (message,)).fetchone())


def drop(ledger: Ledger, messages: Iterable[int]) -> None:
    ledger.executemany("DELETE FROM bags WHERE message = ?", [(number,) for number in messages])


def _rank(bag: KeptBag) -> tuple[object, ...]:
    """The least is the best, whichever came first: a later tokenizer's, then the barest copy's."""
    return -bag.tokenizer, preference(bag.packed), bag.date or 0


def check_all(ledger: Ledger) -> None:
    for packed, expected in ledger.execute("SELECT packed, checksum FROM bags"):
        ledger.check(packed, expected)
