"""The folders that `train` has read."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from spamnb.ledger import places
from spamnb.ledger.database import Ledger

# The places of the folders that this run reads, to join with `sightings`.
IN_THIS_RUN = "places ON places.id = place JOIN temp.run USING (folder)"
_IN_ACCOUNTS = f"FROM sightings JOIN {IN_THIS_RUN} WHERE in_account"


class KnownFolder(NamedTuple):
    id: int
    address: str
    label: str
    run: int
    bookmark: bytes | None


def known(ledger: Ledger) -> list[KnownFolder]:
    rows = ledger.execute("SELECT id, address, label, run, bookmark FROM folders")
    return [KnownFolder(number, os.fsdecode(address), *rest) for number, address, *rest in rows]


def add(ledger: Ledger, address: str, label: str) -> KnownFolder:
    row = os.fsencode(address), label
    added = ledger.execute("INSERT INTO folders (address, label, run) VALUES (?, ?, 0)", row)
    return KnownFolder(added.lastrowid or 0, address, label, 0, None)


def begin_run(ledger: Ledger, folders: Iterable[KnownFolder]) -> None:
    """Only copies in these folders count, until the ledger is closed."""
    ledger.execute("CREATE TEMPORARY TABLE run (folder INTEGER PRIMARY KEY)")
    ledger.executemany("INSERT OR IGNORE INTO run VALUES (?)", [(each.id,) for each in folders])


def note_read_together(ledger: Ledger) -> None:
    ledger.execute(
        """UPDATE folders SET run = (SELECT min(folder) FROM temp.run)
        WHERE id IN temp.run AND run != (SELECT min(folder) FROM temp.run)"""
    )


def set_bookmark(ledger: Ledger, folder: KnownFolder, bookmark: bytes | None) -> None:
    if bookmark != folder.bookmark:
        ledger.execute("UPDATE folders SET bookmark = ? WHERE id = ?", (bookmark, folder.id))


def drop(ledger: Ledger, folder: KnownFolder) -> None:
    places.drop(ledger, [place.id for place in places.known(ledger, folder.id).values()])
    ledger.execute("DELETE FROM folders WHERE id = ?", (folder.id,))


def sizes(ledger: Ledger) -> dict[str, int]:
    """How many messages each folder of this run holds, by address."""
    query = """SELECT address, (
            SELECT count(*) FROM places JOIN sightings ON place = places.id WHERE folder = folders.id
        ) FROM folders WHERE id IN temp.run"""
    return {os.fsdecode(address): count for address, count in ledger.execute(query)}


def ham_set_aside(ledger: Ledger) -> dict[str, int]:
    """How many of each one's messages the last fit would not take for ham, by address."""
    query = f"""SELECT address, count(*) FROM set_aside JOIN sightings USING (message)
        JOIN {IN_THIS_RUN} JOIN folders ON folders.id = folder
        WHERE sightings.label = 'ham' GROUP BY address"""
    return {os.fsdecode(address): count for address, count in ledger.execute(query)}


def note_last_stamped(ledger: Ledger) -> None:
    """Kept, since the mail that shows it may be deleted."""
    query = f"SELECT max(delivered) {_IN_ACCOUNTS} AND verdict NOT NULL"
    if last := ledger.execute(query).fetchone()[0]:
        ledger.execute("UPDATE folders SET last_stamped = ? WHERE id IN temp.run", (last,))


def unstamped_since(ledger: Ledger) -> tuple[float, int]:
    """When this run's accounts last got mail with our header, and how much has come since."""
    (last,) = ledger.execute(
        "SELECT max(last_stamped) FROM folders WHERE id IN temp.run"
    ).fetchone()
    (count,) = ledger.execute(
        f"SELECT count(*) {_IN_ACCOUNTS} AND delivered > ?", (last,)
    ).fetchone()
    return last or 0, count
