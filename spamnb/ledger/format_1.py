"""Turn a ledger of format 1, which held each message's words in order, into one of keys."""

import json
from collections import defaultdict

from spamnb.features.keys import pack
from spamnb.features.tokenizer import Bag
from spamnb.ledger import bags, messages, rule
from spamnb.ledger.bags import KeptBag
from spamnb.ledger.database import Ledger, damaged
from spamnb.ledger.rule import History

_TABLES = ("facts", "messages", "bags", "files", "sightings")
_INDEXES = ("sightings_of_message", "messages_by_class")
_UNREAD_COPY = "/unread"  # as a sighting's label

_Sighting = tuple[str, bytes, float]  # its label, its folder, and the time of its file


def migrate(ledger: Ledger) -> None:
    """Within the caller's transaction, so that a kill leaves the old ledger or the new."""
    for name in _INDEXES:
        ledger.execute(f"DROP INDEX {name}")
    for name in _TABLES:
        ledger.execute(f"ALTER TABLE {name} RENAME TO old_{name}")
    ledger.create()
    try:
        for name, value in ledger.execute("SELECT * FROM old_facts WHERE name != 'sources'"):
            ledger.set_fact(name, json.loads(value))
    except ValueError:
        raise damaged(ledger.folder) from None
    _migrate_messages(ledger)
    for name in _TABLES:
        ledger.execute(f"DROP TABLE old_{name}")  # which overwrites its pages
    ledger.ask_for_rewrite()


def history_of(state: str, label: str | None, origin: str, corrected: float | None) -> History:
    """From the fields that a format 1 ledger and export share."""
    if state == rule.FORGOTTEN:
        return rule.after_forget(corrected or 0)
    if origin == rule.CORRECTION:
        return History(said=label, said_at=corrected or 0, said_unseen=True, said_blindly=True)
    if state == rule.PRUNED:
        return History(pruned=True)
    return History(lay=label, state=state)


def bag_of(marks: bytes, words: bytes, measurements: tuple[int, ...]) -> bytes:
    return pack(Bag(marks.split(), words.split(), measurements))


def _migrate_messages(ledger: Ledger) -> None:
    sightings: dict[int, list[_Sighting]] = defaultdict(list)
    query = """SELECT message, label, folder, mtime_ns / 1e9 FROM old_sightings
        JOIN old_files ON id = file WHERE label NOT IN ('', ?)"""
    for message, label, folder, time in ledger.execute(query, (_UNREAD_COPY,)):
        sightings[message].append((label, folder, time))
    rows = ledger.execute(
        """SELECT id, digest, folders, date, tokenizer, fingerprint, packed,
            state, label, origin, corrected
        FROM old_messages LEFT JOIN old_bags USING (id)"""
    )
    for number, digest, folders, date, tokenizer, expected, packed, *fields in rows:
        history = _placed(history_of(*fields), sightings.pop(number, []), folders or b"")
        entry = messages.find_or_add(ledger, digest)
        messages.save(ledger, [entry._replace(history=history)])
        if rule.label_of(history).state not in (rule.FORGOTTEN, rule.PRUNED):
            ledger.check(packed, expected)
            marks, words, numbers = packed.split(b"\n")
            keys = bag_of(marks, words, tuple(map(int, numbers.split())))
            bags.offer(ledger, entry.id, KeptBag(tokenizer, date, date, keys))
    # Held-back mail is dropped by the next run unless that finds it again.
    held_back = f"SELECT id FROM messages WHERE state IN {rule.HELD_BACK}"
    ledger.execute(f"INSERT INTO unsettled {held_back}")


def _placed(history: History, sightings: list[_Sighting], folders_then: bytes) -> History:
    """With where it lay. `folders_then` held it when it was corrected, and are ended by NUL."""
    if history.said == rule.FORGET or len({label for label, _, _ in sightings}) != 1:
        return history
    label, folder, time = max(sightings, key=lambda sighting: sighting[2])
    said_blindly = history.said_blindly and folder not in folders_then.split(b"\0")
    return history._replace(lay=history.lay or label, delivered=time, said_blindly=said_blindly)
