"""Whom the user has written to, as keys."""

from collections.abc import Iterator, Sequence
from struct import Struct

from spamnb.ledger.database import Ledger, checksum
from spamnb.ledger.messages import find
from spamnb.ledger.rule import FORGET

_KEY = Struct("<Q")


def add(ledger: Ledger, digest: bytes, keys: Sequence[int]) -> bool:
    """The sender's key comes first. Says whether it was added: not if known, or forgotten."""
    if (entry := find(ledger, digest)) and entry.history.said == FORGET:
        return False
    addresses = b"".join(map(_KEY.pack, keys))
    row = digest, addresses, checksum(addresses)
    return bool(ledger.execute("INSERT OR IGNORE INTO sent VALUES (?, ?, ?)", row).rowcount)


def remove(ledger: Ledger, digest: bytes) -> bool:
    return bool(ledger.execute("DELETE FROM sent WHERE digest = ?", (digest,)).rowcount)


def messages(ledger: Ledger) -> Iterator[tuple[bytes, list[int]]]:
    for digest, addresses, expected in ledger.execute("SELECT * FROM sent ORDER BY digest"):
        ledger.check(addresses, expected)
        yield digest, [key for (key,) in _KEY.iter_unpack(addresses)]


def correspondents(ledger: Ledger) -> set[int]:
    """Without the user's own addresses, which spam likes to borrow."""
    own, others = set(), set()
    for _, (sender, *recipients) in messages(ledger):
        own.add(sender)
        others.update(recipients)
    return others - own
