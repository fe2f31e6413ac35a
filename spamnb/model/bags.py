"""Put messages' bags of tokens into the ledger, and take them out again."""

import time
from collections.abc import Iterator

from spamnb.features import tokenizer
from spamnb.model.examples import Example
from spamnb.model.ledger import FOLDER, FORGOTTEN, LEARNED, PRUNED, UNLABELLED, WAITING, Ledger
from spamnb.model.scorer import fingerprint


def store(
    ledger: Ledger, example: Example, version: int = tokenizer.VERSION, revive: bool = False
) -> tuple[int, bool]:
    """The message's id, and whether its bag replaced another or none in a message already there.

    A new message waits until its label is settled. Forgotten and pruned ones get a bag only if
    `revive` is set.
    """
    date = min(example.date or float("inf"), time.time())
    added = ledger.execute(
        "INSERT OR IGNORE INTO messages (digest, state, origin, date) VALUES (?, ?, ?, ?)",
        (example.digest, WAITING, FOLDER, date),
    )
    message, replaced = added.lastrowid or 0, not added.rowcount
    if replaced:
        message, state, stored_version = ledger.execute(
            "SELECT id, state, tokenizer FROM messages LEFT JOIN bags USING (id) WHERE digest = ?",
            (example.digest,),
        ).fetchone()
        if (state in (FORGOTTEN, PRUNED) and not revive) or (stored_version or -1) >= version:
            return message, False
        ledger.execute("UPDATE messages SET date = coalesce(date, ?) WHERE id = ?", (date, message))
    ledger.execute(
        "REPLACE INTO bags VALUES (?, ?, ?, ?)",
        (message, version, fingerprint(example.packed), example.packed),
    )
    return message, replaced


def fitted_bags(ledger: Ledger) -> Iterator[tuple[str | None, str, bytes, bytes]]:
    """Label, origin, fingerprint and bag, in the order of the digests, which no run can change."""
    rows = ledger.execute(
        """SELECT label, origin, fingerprint, packed FROM messages LEFT JOIN bags USING (id)
        WHERE +state IN (?, ?) ORDER BY digest""",
        (LEARNED, UNLABELLED),
    )
    for row in rows:
        check_bag(ledger, row[2], row[3])
        yield row


def check_bag(ledger: Ledger, expected: bytes, packed: object) -> None:
    """SQLite notices damage to its structure, but not to the bytes that it holds."""
    if not isinstance(packed, bytes) or fingerprint(packed) != expected:
        raise ledger.damaged()
