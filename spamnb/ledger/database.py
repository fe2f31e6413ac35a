"""One transaction on the ledger, and its named facts."""

import json
import os
import re
import sqlite3
from contextlib import suppress
from typing import Any

from xxhash import xxh3_64_digest

from spamnb.errors import DamagedModelError
from spamnb.ledger import schema
from spamnb.scoring.folder import LEDGER

checksum = xxh3_64_digest


class Ledger:
    """Nothing is kept unless `commit` is called. Only this package calls `execute`."""

    def __init__(self, folder: str, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.execute, self.executemany = connection.execute, connection.executemany
        self._asked_for_refit = False

    def create(self) -> None:
        for statement in schema.STATEMENTS:
            self.execute(re.sub(r"\s*--.*", "", statement))  # SQLite would store the comments

    def commit(self) -> None:
        self.execute("COMMIT")

    def commit_and_go_on(self) -> None:
        self.commit()
        self.execute("BEGIN EXCLUSIVE")

    def fact(self, name: str, default: Any = None) -> Any:
        row = self.execute("SELECT value, checksum FROM facts WHERE name = ?", (name,)).fetchone()
        if row is None:
            return default
        self.check(f"{name}={row[0]}".encode(), row[1])
        return json.loads(row[0])

    def set_fact(self, name: str, value: object) -> None:
        if self.fact(name) != value:
            text = json.dumps(value)
            row = name, text, checksum(f"{name}={text}".encode())
            self.execute("REPLACE INTO facts VALUES (?, ?, ?)", row)

    def check(self, data: object, expected: object) -> None:
        """SQLite notices damage to its structure, but not to the bytes that it holds."""
        if not isinstance(data, bytes) or checksum(data) != expected:
            raise damaged(self.folder)

    def check_facts(self) -> None:
        """All of them, since one with a damaged name would seem to be absent."""
        for name, value, expected in self.execute("SELECT * FROM facts").fetchall():
            self.check(f"{name}={value}".encode(), expected)

    def check_structure(self) -> None:
        if self.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise damaged(self.folder)

    def ask_for_refit(self) -> None:
        """For when the tables no longer follow from the ledger."""
        if not self._asked_for_refit:
            self.set_fact("published", {})
        self._asked_for_refit = True

    def ask_for_rewrite(self) -> None:
        """To close gaps, and since SQLite wipes deleted rows but not the copies left by moving them."""
        self.set_fact("rewrite", True)

    def rewrite_if_asked(self) -> None:
        """After the commit. Without the room for it, a later writer tries again."""
        if self.fact("rewrite"):
            with suppress(sqlite3.OperationalError, MemoryError):
                self.execute(f"PRAGMA page_size = {schema.PAGE_BYTES}")
                self.execute("PRAGMA temp_store = FILE")  # or it would all be held in memory
                self.execute("VACUUM")
                self.set_fact("rewrite", None)


def damaged(folder: str, fault: str = "is damaged") -> DamagedModelError:
    return DamagedModelError(
        f"{os.path.join(folder, LEDGER)} {fault}; restore it from a backup, "
        "or move the folder aside and import an export or train again"
    )
