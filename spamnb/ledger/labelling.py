"""Settle each message's label from where this run found it and from what the user has said."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spamnb.ledger.database import (
    CONFLICT,
    CORRECTION,
    FITTED,
    FOLDER,
    FORGOTTEN,
    LEARNED,
    PRUNED,
    UNLABELLED,
    WAITING,
    Ledger,
)
from spamnb.ledger.sightings import UNREAD_COPY
from spamnb.stores.relocation import is_relocated

_DAY = 86_400
# Each message of this run, but for those that are simply learned already as what they lie in.
_UNSETTLED = f"""
    SELECT id, state, messages.label, origin, lowest, highest, filed FROM messages JOIN (
        SELECT message AS id, min(nullif(label, '')) AS lowest, max(nullif(label, '')) AS highest,
            min(filed) FILTER (WHERE label != '') AS filed
        FROM run JOIN sightings USING (file) WHERE label != '{UNREAD_COPY}' GROUP BY message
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


class _Found(NamedTuple):
    """A row of _UNSETTLED. The two labels differ if the message lies under several."""

    message: int
    state: str
    label: str | None
    origin: str
    lowest: str | None
    highest: str | None
    filed: float


def settle(ledger: Ledger, wait_days: float, named: Sequence[str]) -> Outcome:
    """`named` are the paths that this run was given."""
    due = time.time() - wait_days * _DAY
    unsettled = map(_Found._make, ledger.execute(_UNSETTLED).fetchall())
    decided = [
        (found, state) for found in unsettled if (state := _new_state(ledger, found, due, named))
    ]
    changes = [
        (found, state) for found, state in decided if state == LEARNED or state != found.state
    ]
    ledger.executemany(
        "UPDATE messages SET state = ?, label = ?, origin = ?, corrected = NULL, folders = NULL WHERE id = ?",
        [
            (state, found.lowest if state == LEARNED else None, FOLDER, found.message)
            for found, state in changes
        ],
    )
    _drop_vanished(ledger)

    (in_this_run,) = ledger.execute(
        "SELECT count(DISTINCT message) FROM run JOIN sightings USING (file)"
    ).fetchone()
    states = Counter(state for _, state in decided)
    learned = Counter(
        str(found.lowest) for found, state in changes if state == LEARNED and found.state != LEARNED
    )
    return Outcome(
        learned=learned,
        relabelled=states[LEARNED] - learned.total(),
        known=in_this_run - len(decided),
        waiting=states[WAITING],
        unlabelled=states[UNLABELLED],
        left_out=states[FORGOTTEN] + states[PRUNED],
        conflicts=[
            [os.fsdecode(path) for path, _ in _places(ledger, found.message)]
            for found, state in decided
            if state == CONFLICT
        ],
        changed=any(state in FITTED or found.state in FITTED for found, state in changes),
    )


def _new_state(ledger: Ledger, found: _Found, due: float, named: Sequence[str]) -> str | None:
    """None if the message is learned and keeps its label."""
    if found.state in (FORGOTTEN, PRUNED):
        return found.state
    if found.lowest is None:
        return None if found.state == LEARNED else UNLABELLED
    if found.origin == CORRECTION:
        moved = _moved_since_correction(ledger, found.message, named)
        if not moved or found.label in (found.lowest, found.highest):
            return None
    if found.lowest != found.highest:
        return CONFLICT
    return WAITING if found.state != LEARNED and found.filed > due else LEARNED


def folders_of(ledger: Ledger, message: int) -> set[bytes]:
    return {folder for _, folder in _places(ledger, message)}


def _places(ledger: Ledger, message: int) -> list[tuple[bytes, bytes]]:
    query = (
        "SELECT path, folder FROM sightings JOIN files ON id = file WHERE message = ? ORDER BY path"
    )
    return ledger.execute(query, (message,)).fetchall()


def _moved_since_correction(ledger: Ledger, message: int, named: Sequence[str]) -> bool:
    """Whether it has left the folders where it lay. Notes where it lies now."""
    corrected, noted = ledger.execute(
        "SELECT corrected, folders FROM messages WHERE id = ?", (message,)
    ).fetchone()
    places = _places(ledger, message)
    before, now = set(noted.split(b"\0")) if noted else set(), {folder for _, folder in places}
    # A further copy is not noted: once the first is deleted, copying has become moving.
    stayed = before & now or {
        new
        for new in now
        for old in before
        if is_relocated(os.fsdecode(old), os.fsdecode(new), named)
    }
    if stayed != before or not before:
        ledger.execute(
            "UPDATE messages SET folders = ? WHERE id = ?",
            (b"\0".join(sorted(stayed or now)), message),
        )
    if stayed or not before:
        return False
    # A move changes a file's ctime, which tells a move before the correction from one after it.
    return any(_changed_at(path) > corrected for path, _ in places)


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
