"""Open the ledger, whose lock is the lock on the model."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from spamnb.errors import BadInputError, BusyError, NoModelError, UsageError
from spamnb.ledger import schema
from spamnb.ledger.database import Ledger, damaged
from spamnb.private_files import create_private
from spamnb.scoring.folder import LEDGER, OVERLAY, TABLES, TRACES
from spamnb.scoring.tables import FORMAT, is_tables_file, refuse_newer

_LONGEST_WAIT_SECONDS = 86_400
_WAIT_SECONDS = 60
_WRITERS_CACHE_KILOBYTES = 32_000
_FORMAT_1_TABLES = {"facts", "messages", "bags", "files", "sightings"}


@contextmanager
def open_ledger(
    folder: str, *, create: bool = False, write: bool = True, wait: bool = True
) -> Iterator[Ledger]:
    """Waits for other writers for a bounded time, and holds the kernel's lock to the block's end."""
    path = os.path.join(folder, LEDGER)
    if not os.path.exists(path):
        _check_vacant(folder, create, "is missing")
        os.makedirs(folder, 0o700, exist_ok=True)
        with suppress(FileExistsError):
            create_private(path, like=folder).close()
    try:
        with ExitStack() as stack:
            connection = stack.enter_context(_connect(path, _lock_wait() if wait else 0))
            ledger = _begin(folder, connection, write)
            if _format(ledger, create) == 1:
                from spamnb.ledger.format_1 import migrate

                if not write:  # a reader migrates a copy that vanishes when it is closed
                    copy = stack.enter_context(_connect("", 0))
                    connection.backup(copy)
                    ledger = _begin(folder, copy, write=True)
                migrate(ledger)
            ledger.check_facts()
            yield ledger
            if write and not connection.in_transaction:
                ledger.rewrite_if_asked()
    except sqlite3.DatabaseError as error:
        raise _explained(error, folder) from None


def _connect(path: str, wait_seconds: float) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=wait_seconds, isolation_level=None))


def _begin(folder: str, connection: sqlite3.Connection, write: bool) -> Ledger:
    connection.execute(f"PRAGMA page_size = {schema.PAGE_BYTES}")
    connection.execute("PRAGMA secure_delete = ON")
    # Or a kill after the commit would leave deleted rows in the journal.
    connection.execute("PRAGMA journal_size_limit = 0")
    connection.execute("PRAGMA temp_store = MEMORY")
    if write:  # each new message lands at a random place in the index of digests
        connection.execute(f"PRAGMA cache_size = -{_WRITERS_CACHE_KILOBYTES}")
    connection.execute("BEGIN EXCLUSIVE" if write else "BEGIN")
    # The lock now outlasts the commit, and so covers the renaming of the tables.
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return Ledger(folder, connection)


def _format(ledger: Ledger, create: bool) -> int:
    """That of our ledger, which is made here if the file is empty."""
    (version,) = ledger.execute("PRAGMA user_version").fetchone()
    (application,) = ledger.execute("PRAGMA application_id").fetchone()
    names = {name for (name,) in ledger.execute("SELECT tbl_name FROM sqlite_master")}
    if application == schema.APPLICATION_ID:
        refuse_newer(ledger.folder, version)
        if version == FORMAT:
            return FORMAT
    elif (version, names) == (1, _FORMAT_1_TABLES):
        return 1
    elif not (version or application or names):
        _check_vacant(ledger.folder, create, "is damaged")
        ledger.create()
        return FORMAT
    if is_tables_file(os.path.join(ledger.folder, TABLES)):
        refuse_newer(ledger.folder, version)
        raise damaged(ledger.folder)
    raise _not_ours(ledger.folder, LEDGER)


def _check_vacant(folder: str, create: bool, fault: str) -> None:
    """A new ledger must not take over a model that lost its own, nor another program's files."""
    for name in (TABLES, OVERLAY, TRACES):
        if is_tables_file(path := os.path.join(folder, name)):
            raise damaged(folder, fault)
        if create and os.path.lexists(path):
            raise _not_ours(folder, name)
    if not create:
        raise NoModelError(
            f"there is no model in {folder}; run `spamnb train` on sorted mail, or give --model"
        )


def _lock_wait() -> float:
    with suppress(ValueError):
        seconds = float(os.environ.get("SPAMNB_LOCK_WAIT") or _WAIT_SECONDS)
        if 0 <= seconds <= _LONGEST_WAIT_SECONDS:
            return seconds
    raise UsageError(f"SPAMNB_LOCK_WAIT must be from 0 to {_LONGEST_WAIT_SECONDS} seconds")


def _explained(error: sqlite3.DatabaseError, folder: str) -> Exception:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the rest tells finer kinds apart
    if kind in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return BusyError(f"another spamnb is still writing to {folder}; try again later")
    if kind in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        return PermissionError(0, "Cannot be written", folder)
    if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return OSError(0, str(error).capitalize(), folder)
    if kind == sqlite3.SQLITE_NOTADB and not is_tables_file(os.path.join(folder, TABLES)):
        return _not_ours(folder, LEDGER)
    return damaged(folder)


def _not_ours(folder: str, name: str) -> BadInputError:
    return BadInputError(
        f"{os.path.join(folder, name)} is not spamnb's; give --model a folder of its own"
    )
