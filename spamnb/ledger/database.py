"""The ledger: every message that was learned, in SQLite. Its lock is the lock on the model."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from spamnb.errors import BusyError, DamagedModelError, NoModelError, UsageError
from spamnb.private_files import create_private
from spamnb.scoring.folder import LEDGER, TABLES
from spamnb.scoring.tables import FORMAT, refuse_newer
from spamnb.training.settings import Settings

# Where a message's label came from.
FOLDER, CORRECTION = "folder", "correction"
# Its state.
LEARNED = "learned"
UNLABELLED = "unlabelled"
WAITING = "waiting"  # where our own verdict filed it
CONFLICT = "conflict"  # under two labels
FORGOTTEN = "forgotten"
PRUNED = "pruned"
FITTED = (LEARNED, UNLABELLED)  # the states that reach the tables

_LONGEST_WAIT_SECONDS = 86_400
_WAIT_SECONDS = 60
_SCHEMA = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE messages (
        id INTEGER PRIMARY KEY,
        digest BLOB NOT NULL UNIQUE,
        state TEXT NOT NULL,
        label TEXT,
        origin TEXT NOT NULL,
        date REAL,       -- of the mail
        corrected REAL,  -- when the user last corrected or forgot it
        folders BLOB     -- where a corrected message lay then
    )""",
    """CREATE TABLE bags (
        id INTEGER PRIMARY KEY,  -- the message's
        tokenizer INTEGER NOT NULL,
        fingerprint BLOB NOT NULL,
        packed BLOB NOT NULL
    )""",
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY,
        path BLOB NOT NULL,
        folder BLOB NOT NULL,
        reading TEXT NOT NULL,  -- the label, rule and tokenizer that it was read with
        size INTEGER NOT NULL,
        mtime_ns INTEGER NOT NULL,
        checksum BLOB NOT NULL
    )""",
    """CREATE TABLE sightings (
        file INTEGER NOT NULL,
        message INTEGER NOT NULL,
        label TEXT NOT NULL,  -- empty for unlabelled mail
        filed REAL NOT NULL,  -- when our own verdict put it there, else 0
        PRIMARY KEY (file, message, label)
    ) WITHOUT ROWID""",
    "CREATE INDEX sightings_of_message ON sightings (message)",
    "CREATE INDEX messages_by_class ON messages (state, label)",
    f"PRAGMA user_version = {FORMAT}",
)


class Ledger:
    """One transaction. Nothing is kept unless `commit` is called."""

    def __init__(self, folder: str, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.execute, self.executemany = connection.execute, connection.executemany

    def commit(self) -> None:
        self.execute("COMMIT")

    def fact(self, name: str, default: Any = None) -> Any:
        row = self.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        try:
            return json.loads(row[0]) if row else default
        except ValueError:
            raise self.damaged() from None

    def set_fact(self, name: str, value: object) -> None:
        if self.fact(name) != value:
            self.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def settings(self) -> Settings:
        return Settings().changed(self.fact("settings", {}))

    def change_settings(self, changes: dict[str, Any]) -> bool:
        """Whether that made a difference. Defaults are not stored, so they follow the release."""
        old = self.settings()
        new = old.changed(changes)
        self.set_fact(
            "settings", {k: v for k, v in new._asdict().items() if v != Settings._field_defaults[k]}
        )
        return new != old

    def class_sizes(self) -> dict[str, int]:
        query = "SELECT label, count(*) FROM messages WHERE state = ? GROUP BY label"
        return {"ham": 0, "spam": 0} | dict(self.execute(query, (LEARNED,)))

    def delete(self, messages: Iterable[int]) -> None:
        rows = [(message,) for message in messages]
        self.executemany("DELETE FROM bags WHERE id = ?", rows)
        self.executemany("DELETE FROM messages WHERE id = ?", rows)

    def keep_digest_only(self, messages: Iterable[int], state: str) -> None:
        """So that the mail is not learned again from a folder where it still lies."""
        rows = [(message,) for message in messages]
        self.executemany("DELETE FROM bags WHERE id = ?", rows)
        self.executemany(
            "UPDATE messages SET state = ?, origin = ?, label = NULL, date = NULL, folders = NULL WHERE id = ?",
            [(state, FOLDER, *row) for row in rows],
        )

    def damaged(self) -> DamagedModelError:
        return _damaged(self.folder)


@contextmanager
def open_ledger(folder: str, *, create: bool = False, write: bool = True) -> Iterator[Ledger]:
    """Waits for other writers for a bounded time, and holds the kernel's lock to the block's end."""
    path = os.path.join(folder, LEDGER)
    if not os.path.exists(path):
        _create(folder, path, create)
    try:
        with closing(
            sqlite3.connect(path, timeout=_lock_wait(), isolation_level=None)
        ) as connection:
            ledger = Ledger(folder, connection)
            ledger.execute("PRAGMA page_size = 16384")
            ledger.execute("PRAGMA secure_delete = ON")
            # Or a kill after the commit would leave deleted rows in the journal.
            ledger.execute("PRAGMA journal_size_limit = 0")
            ledger.execute("PRAGMA temp_store = MEMORY")
            ledger.execute("BEGIN EXCLUSIVE" if write else "BEGIN")
            # The lock now outlasts the commit, and so covers the renaming of the tables.
            ledger.execute("PRAGMA locking_mode = EXCLUSIVE")
            _check_format(ledger, create)
            yield ledger
    except sqlite3.DatabaseError as error:
        raise _explained(error, folder) from None


def _create(folder: str, path: str, create: bool) -> None:
    if os.path.exists(os.path.join(folder, TABLES)) and not os.path.exists(path):
        raise _damaged(folder, "is missing")
    if not create:
        raise _no_model(folder)
    os.makedirs(folder, 0o700, exist_ok=True)
    with suppress(FileExistsError):
        create_private(path, like=folder).close()


def _check_format(ledger: Ledger, create: bool) -> None:
    (version,) = ledger.execute("PRAGMA user_version").fetchone()
    refuse_newer(ledger.folder, version)
    if version == FORMAT:
        return
    if os.path.exists(os.path.join(ledger.folder, TABLES)):
        raise ledger.damaged()
    if not create:
        raise _no_model(ledger.folder)
    for statement in _SCHEMA:
        ledger.execute(statement)


def _lock_wait() -> float:
    with suppress(ValueError):
        seconds = float(os.environ.get("SPAMNB_LOCK_WAIT") or _WAIT_SECONDS)
        if 0 <= seconds <= _LONGEST_WAIT_SECONDS:
            return seconds
    raise UsageError(f"SPAMNB_LOCK_WAIT must be from 0 to {_LONGEST_WAIT_SECONDS} seconds")


def _explained(error: sqlite3.DatabaseError, folder: str) -> Exception:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if kind in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return BusyError(f"another spamnb is still writing to {folder}; try again later")
    if kind in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        return PermissionError(0, "Cannot be written", folder)
    if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return OSError(0, str(error).capitalize(), folder)
    return _damaged(folder)


def _damaged(folder: str, fault: str = "is damaged") -> DamagedModelError:
    return DamagedModelError(
        f"{os.path.join(folder, LEDGER)} {fault}; restore it from a backup, "
        "or move the folder aside and import an export or train again"
    )


def _no_model(folder: str) -> NoModelError:
    return NoModelError(
        f"there is no model in {folder}; run `spamnb train` on sorted mail, or give --model"
    )
