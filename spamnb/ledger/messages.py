"""Each message's history, and the label that the rule makes of it."""

import json
from collections.abc import Iterable, Iterator
from itertools import compress
from operator import ne
from typing import Any, NamedTuple

from spamnb.ledger.database import Ledger, checksum
from spamnb.ledger.rule import FORGOTTEN, LEARNED, PRUNED, History, Label, label_of

COLUMNS = "messages.id, digest, history, state, messages.label, origin, messages.checksum"
COLUMN_COUNT = len(COLUMNS.split(","))
_NEW = History()
_NEW_COLUMNS = "{}", *label_of(_NEW)
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Entry(NamedTuple):
    id: int
    digest: bytes
    history: History

    def changed(self, **fields: Any) -> "Entry":
        return self._replace(history=self.history._replace(**fields))


class Labelled(NamedTuple):
    id: int
    digest: bytes
    label: Label


def find(ledger: Ledger, digest: bytes) -> Entry | None:
    row = ledger.execute(f"SELECT {COLUMNS} FROM messages WHERE digest = ?", (digest,)).fetchone()
    return entry_of(ledger, row) if row else None


def find_or_add(ledger: Ledger, digest: bytes) -> Entry:
    added = ledger.execute(
        "INSERT OR IGNORE INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (digest, *_NEW_COLUMNS, checksum(_checked(digest, *_NEW_COLUMNS))),
    )
    entry = Entry(added.lastrowid or 0, digest, _NEW) if added.rowcount else find(ledger, digest)
    assert entry
    return entry


def entries(ledger: Ledger) -> Iterator[Entry]:
    """In the order of the digests, which no run can change."""
    for row in ledger.execute(f"SELECT {COLUMNS} FROM messages ORDER BY digest"):
        yield entry_of(ledger, row)


def labels(ledger: Ledger) -> Iterator[Labelled]:
    """As `entries`, but quicker."""
    query = f"SELECT {COLUMNS} FROM messages ORDER BY digest"
    for number, digest, text, state, name, origin, expected in ledger.execute(query):
        ledger.check(_checked(digest, text, state, name, origin), expected)
        yield Labelled(number, digest, Label(state, name, origin))


def entry_of(ledger: Ledger, row: tuple[object, ...]) -> Entry:
    """From a row that starts with COLUMNS."""
    number, digest, text, state, name, origin, expected, *_ = row
    ledger.check(_checked(digest, text, state, name, origin), expected)
    assert isinstance(number, int) and isinstance(digest, bytes) and isinstance(text, str)
    return Entry(number, digest, history_of(text))


def save(ledger: Ledger, changed: Iterable[Entry]) -> None:
    """A message that is forgotten or pruned loses its bag."""
    rows = [(*_stored(entry.digest, entry.history), entry.id) for entry in changed]
    ledger.executemany(
        "UPDATE messages SET (history, state, label, origin, checksum) = (?, ?, ?, ?, ?) WHERE id = ?",
        rows,
    )
    emptied = [(number,) for _, state, *_, number in rows if state in (FORGOTTEN, PRUNED)]
    ledger.executemany("DELETE FROM bags WHERE message = ?", emptied)


def delete(ledger: Ledger, numbers: Iterable[int]) -> None:
    rows = [(number,) for number in numbers]
    for table in ("bags", "sightings", "unsettled", "set_aside"):
        ledger.executemany(f"DELETE FROM {table} WHERE message = ?", rows)
    ledger.executemany("DELETE FROM messages WHERE id = ?", rows)


def note_renamed(ledger: Ledger, former: bytes, digest: bytes) -> None:
    ledger.execute("REPLACE INTO renamed VALUES (?, ?)", (former, digest))


def present_digest(ledger: Ledger, digest: bytes) -> bytes:
    query = "SELECT coalesce((SELECT digest FROM renamed WHERE former = ?1), ?1)"
    present: bytes = ledger.execute(query, (digest,)).fetchone()[0]
    return present


def is_empty(ledger: Ledger) -> bool:
    return not ledger.execute("SELECT 1 FROM messages").fetchone()


def class_sizes(ledger: Ledger) -> dict[str, int]:
    query = "SELECT label, count(*) FROM messages WHERE state = ? GROUP BY label"
    return {"ham": 0, "spam": 0} | dict(ledger.execute(query, (LEARNED,)))


def note_set_aside(ledger: Ledger, numbers: Iterable[int]) -> None:
    ledger.execute("DELETE FROM set_aside")
    ledger.executemany("INSERT INTO set_aside VALUES (?)", [(number,) for number in numbers])


def set_aside(ledger: Ledger) -> dict[bytes, str]:
    """The labels that the last fit doubted, and that the user has not vouched for since."""
    query = """SELECT digest, label FROM set_aside JOIN messages ON id = message
        WHERE origin = 'folder' AND label IS NOT NULL"""
    return dict(ledger.execute(query))


def keep_for_undo(ledger: Ledger, before: Iterable[Entry]) -> None:
    rows = [(entry.digest, _text(entry.history)) for entry in before]
    ledger.execute("DELETE FROM undo")
    ledger.executemany("INSERT INTO undo VALUES (?, ?)", rows)


def take_undo(ledger: Ledger) -> dict[bytes, History]:
    rows = ledger.execute("SELECT digest, history FROM undo").fetchall()
    ledger.execute("DELETE FROM undo")
    return {digest: history_of(text) for digest, text in rows}


def fields_of(history: History) -> dict[str, object]:
    """Those that differ from a new message's."""
    return dict(compress(zip(History._fields, history, strict=True), map(ne, history, _NEW)))


def history_of(text: str) -> History:
    return _NEW if text == "{}" else History(**json.loads(text))


def _text(history: History) -> str:
    return _encode(fields_of(history))


def _stored(digest: bytes, history: History) -> tuple[str, str, str | None, str, bytes]:
    text, label = _text(history), label_of(history)
    return text, *label, checksum(_checked(digest, text, *label))


def _checked(digest: object, text: object, state: object, name: object, origin: object) -> bytes:
    if not isinstance(digest, bytes):  # damage can change a column's type
        return b""
    return digest + f"{text} {state} {name} {origin}".encode()
