"""Put messages' bags of keys into the ledger, and take them out again."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spamnb.features.keys import preference
from spamnb.ledger.database import Ledger, checksum, damaged


class KeptBag(NamedTuple):
    tokenizer: int
    date: float | None
    """Of the mail."""
    packed: bytes


def offer(ledger: Ledger, message: int, bag: KeptBag) -> bool:
    """Keep the bag, unless the message has a better one. Says whether one was replaced.

    A later tokenizer's is better, and then that of the barest copy, whichever came first.
    """
    date = min(bag.date or float("inf"), time.time())
    row = message, bag.tokenizer, date, checksum(bag.packed), bag.packed
    if ledger.execute("INSERT OR IGNORE INTO bags VALUES (?, ?, ?, ?, ?)", row).rowcount:
        return False
    old = bag_of(ledger, message)
    if (-old.tokenizer, preference(old.packed)) <= (-bag.tokenizer, preference(bag.packed)):
        return False
    ledger.execute("REPLACE INTO bags VALUES (?, ?, ?, ?, ?)", (*row[:2], old.date, *row[3:]))
    return True


def bag_of(ledger: Ledger, message: int) -> KeptBag:
    query = "SELECT tokenizer, date, packed, checksum FROM bags WHERE message = ?"
    if not (row := ledger.execute(query, (message,)).fetchone()):
        raise damaged(ledger.folder)
    tokenizer, date, packed, expected = row
    ledger.check(packed, expected)
    return KeptBag(tokenizer, date, packed)


def packed_bags(ledger: Ledger, messages: Iterable[int]) -> Iterator[bytes]:
    return (bag_of(ledger, message).packed for message in messages)


def has_bag(ledger: Ledger, message: int) -> bool:
    return bool(ledger.execute("SELECT 1 FROM bags WHERE message = ?", (message,)).fetchone())


def drop(ledger: Ledger, messages: Iterable[int]) -> None:
    ledger.executemany("DELETE FROM bags WHERE message = ?", [(number,) for number in messages])


def dates(ledger: Ledger) -> dict[int, float]:
    return dict(ledger.execute("SELECT message, date FROM bags"))


def check_all(ledger: Ledger) -> None:
    for packed, expected in ledger.execute("SELECT packed, checksum FROM bags"):
        ledger.check(packed, expected)
