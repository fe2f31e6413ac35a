"""Which places held which messages, so that a run reads only what is new."""

from collections.abc import Iterable
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from spamnb.ledger.database import Ledger
from spamnb.ledger.rule import Copy

COPY_COLUMNS = ", ".join(f"sightings.{name}" for name in Copy._fields)
_ADD_SIGHTING = f"INSERT INTO sightings VALUES (?, ?{', ?' * len(Copy._fields)})"


class KnownPlace(NamedTuple):
    id: int
    version: int | None


def hashed(name: bytes) -> int:
    """A place's key or version as the ledger keeps it. SQLite's integers have a sign."""
    return xxh3_64_intdigest(name) >> 1


def known(ledger: Ledger, folder: int) -> dict[int, KnownPlace]:
    """By hashed key."""
    rows = ledger.execute("SELECT key, id, version FROM places WHERE folder = ?", (folder,))
    return {key: KnownPlace(number, version) for key, number, version in rows}


def keys(ledger: Ledger, folder: int) -> set[int]:
    return {key for (key,) in ledger.execute("SELECT key FROM places WHERE folder = ?", (folder,))}


def memo_of(ledger: Ledger, place: int) -> bytes | None:
    query = "SELECT memo FROM places WHERE id = ?"
    memo: bytes | None = ledger.execute(query, (place,)).fetchone()[0]
    return memo


def save(
    ledger: Ledger, place: int | None, folder: int, key: int, version: int | None, memo: bytes
) -> int:
    verb = "INSERT" if place is None else "REPLACE"  # the second takes thrice as long
    row = place, folder, key, version, memo
    return ledger.execute(f"{verb} INTO places VALUES (?, ?, ?, ?, ?)", row).lastrowid or 0


def read_again(ledger: Ledger, place: int) -> None:
    ledger.execute("UPDATE places SET version = NULL, memo = NULL WHERE id = ?", (place,))


def read_places_again(ledger: Ledger, message: int) -> None:
    query = "UPDATE places SET version = NULL WHERE id IN (SELECT place FROM sightings WHERE message = ?)"
    ledger.execute(query, (message,))


def has_an_account(ledger: Ledger) -> bool:
    return bool(ledger.execute("SELECT 1 FROM sightings WHERE in_account").fetchone())


def drop(ledger: Ledger, numbers: list[int]) -> None:
    empty(ledger, numbers)
    ledger.executemany("DELETE FROM places WHERE id = ?", [(number,) for number in numbers])


def empty(ledger: Ledger, numbers: Iterable[int]) -> None:
    rows = [(number,) for number in numbers]
    query = "INSERT OR IGNORE INTO unsettled SELECT message FROM sightings WHERE place = ?"
    ledger.executemany(query, rows)
    ledger.executemany("DELETE FROM sightings WHERE place = ?", rows)


def add_sighting(ledger: Ledger, place: int, message: int, copy: Copy) -> None:
    ledger.execute(_ADD_SIGHTING, (place, message, *copy))
    unsettle(ledger, message)


def unsettle(ledger: Ledger, message: int) -> None:
    ledger.execute("INSERT OR IGNORE INTO unsettled VALUES (?)", (message,))


def sightings_in(ledger: Ledger, place: int) -> list[tuple[int, Copy]]:
    rows = ledger.execute(
        f"SELECT message, {COPY_COLUMNS} FROM sightings WHERE place = ?", (place,)
    )
    return [(message, Copy(*copy)) for message, *copy in rows]


def sightings_of(ledger: Ledger, message: int) -> list[tuple[int, int, Copy]]:
    """Each copy, after its folder and the hashed key of its place."""
    query = f"""SELECT folder, key, {COPY_COLUMNS} FROM sightings JOIN places ON id = place
        WHERE message = ?"""
    return [(folder, key, Copy(*copy)) for folder, key, *copy in ledger.execute(query, (message,))]


def keys_set_aside(ledger: Ledger, folder: int) -> set[int]:
    query = """SELECT key FROM set_aside JOIN sightings USING (message) JOIN places ON id = place
        WHERE folder = ?"""
    return {key for (key,) in ledger.execute(query, (folder,))}
