"""The moves that `sort` has made."""

import os
from typing import NamedTuple

from spamnb.ledger.database import Ledger

INTENDED, MOVED, UNDOING, UNDONE = "intended", "moved", "undoing", "undone"


class Move(NamedTuple):
    digest: bytes
    account: str
    run: float
    """When the run began."""
    received: float | None
    """Of the latest copy that was moved."""
    progress: str


def find(ledger: Ledger, digest: bytes) -> Move | None:
    return next(iter(_where(ledger, "digest", digest)), None)


def of_account(ledger: Ledger, account: str) -> list[Move]:
    return _where(ledger, "account", os.fsencode(account))


def save(ledger: Ledger, move: Move) -> None:
    row = move.digest, os.fsencode(move.account), move.run, move.received, move.progress
    ledger.execute("REPLACE INTO moves VALUES (?, ?, ?, ?, ?)", row)


def remove(ledger: Ledger, digest: bytes) -> None:
    ledger.execute("DELETE FROM moves WHERE digest = ?", (digest,))


def _where(ledger: Ledger, column: str, value: bytes) -> list[Move]:
    rows = ledger.execute(f"SELECT * FROM moves WHERE {column} = ?", (value,))
    return [Move(digest, os.fsdecode(account), *rest) for digest, account, *rest in rows]
