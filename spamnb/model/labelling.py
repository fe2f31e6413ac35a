"""Settle each message's label from where this run found it and from what the user has said."""

import os
import time
from collections import Counter
from typing import NamedTuple

from spamnb.model.ledger import (
    CONFLICT,
    CORRECTION,
    FOLDER,
    FORGOTTEN,
    LEARNED,
    PRUNED,
    UNLABELLED,
    WAITING,
    Ledger,
)

_DAY = 86_400
# Each message of this run, but for those that are simply learned already as what they lie in.
_UNSETTLED = f"""
    SELECT id, state, messages.label, origin, lowest, highest, filed FROM messages JOIN (
        SELECT message AS id, min(nullif(label, '')) AS lowest, max(nullif(label, '')) AS highest,
            min(filed) FILTER (WHERE label != '') AS filed
        FROM run JOIN sightings USING (file) GROUP BY message
    ) USING (id)
    WHERE NOT (state = '{LEARNED}' AND origin = '{FOLDER}' AND label IS lowest AND label IS highest)
"""


class Outcome(NamedTuple):
    learned: Counter[str]
    """By class."""
    relabelled: int
    known: int
    waiting: int
    unlabelled: int
    left_out: int
    """Forgotten or pruned."""
    conflicts: list[list[str]]
    """For each message that lies under two labels, its files."""
    changed: bool
    """Whether the tables must be fitted again."""


def settle(ledger: Ledger, wait_days: float) -> Outcome:
    (found,) = ledger.execute(
        "SELECT count(DISTINCT message) FROM run JOIN sightings USING (file)"
    ).fetchone()
    due = time.time() - wait_days * _DAY
    learned: Counter[str] = Counter()
    others: Counter[str] = Counter()
    conflicts, updates, changed = [], [], False
    for message, state, label, origin, lowest, highest, filed in ledger.execute(
        _UNSETTLED
    ).fetchall():
        new_state, new_label = LEARNED, lowest
        if state in (FORGOTTEN, PRUNED):
            others[FORGOTTEN] += 1
            continue
        if lowest is None:
            if state == LEARNED:
                continue
            new_state = UNLABELLED
        elif origin == CORRECTION and (
            not _moved_since_correction(ledger, message) or label in (lowest, highest)
        ):
            continue
        if lowest != highest:
            new_state, new_label = CONFLICT, None
            conflicts.append([os.fsdecode(path) for path, _ in _places(ledger, message)])
        elif lowest and state != LEARNED and filed > due:
            new_state, new_label = WAITING, None
        if new_state != LEARNED:
            others[new_state] += 1
        elif state == LEARNED:
            others["relabelled"] += 1
        else:
            learned[lowest] += 1
        if (new_state, new_label) != (state, label):
            updates.append((new_state, new_label, FOLDER, message))
            changed |= not {state, new_state}.isdisjoint((LEARNED, UNLABELLED))
    ledger.executemany(
        "UPDATE messages SET state = ?, label = ?, origin = ?, corrected = NULL, folders = NULL WHERE id = ?",
        updates,
    )
    _drop_vanished(ledger)
    known = found - learned.total() - others.total()
    return Outcome(
        learned,
        others["relabelled"],
        known,
        others[WAITING],
        others[UNLABELLED],
        others[FORGOTTEN],
        conflicts,
        changed,
    )


def folders_of(ledger: Ledger, message: int) -> set[bytes]:
    return {folder for _, folder in _places(ledger, message)}


def _places(ledger: Ledger, message: int) -> list[tuple[bytes, bytes]]:
    query = (
        "SELECT path, folder FROM sightings JOIN files ON id = file WHERE message = ? ORDER BY path"
    )
    return ledger.execute(query, (message,)).fetchall()


def _moved_since_correction(ledger: Ledger, message: int) -> bool:
    """Whether it has left the folders where it lay. Notes where it lies now."""
    corrected, noted = ledger.execute(
        "SELECT corrected, folders FROM messages WHERE id = ?", (message,)
    ).fetchone()
    places = _places(ledger, message)
    before, now = set(noted.split(b"\0")) if noted else set(), {folder for _, folder in places}
    if now == before:
        return False
    ledger.execute(
        "UPDATE messages SET folders = ? WHERE id = ?", (b"\0".join(sorted(now)), message)
    )
    # A move changes a file's ctime, which tells a move before the correction from one after it.
    return (
        bool(before)
        and before.isdisjoint(now)
        and any(_changed_at(path) > corrected for path, _ in places)
    )


def _changed_at(path: bytes) -> float:
    try:
        return os.stat(path).st_ctime
    except OSError:
        return time.time()


def _drop_vanished(ledger: Ledger) -> None:
    """Mail that was never learned goes with its files."""
    rows = ledger.execute(
        """SELECT id FROM messages WHERE state IN (?, ?)
        AND NOT EXISTS (SELECT 1 FROM sightings WHERE message = id)""",
        (WAITING, CONFLICT),
    )
    ledger.delete([message for (message,) in rows])
