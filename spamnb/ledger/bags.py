"""Put messages' bags of tokens into the ledger, and take them out again."""

import time
from collections.abc import Iterator

from xxhash import xxh3_64_digest as fingerprint

from spamnb.features import tokenizer
from spamnb.features.tokenizer import Bag
from spamnb.ledger.database import CORRECTION, FITTED, FOLDER, WAITING, Ledger
from spamnb.training.examples import Example


def store(
    ledger: Ledger, example: Example, version: int = tokenizer.VERSION, insist: bool = False
) -> tuple[int, bool]:
    """The message's id, and whether a message that was already there got another bag.

    A new message waits until its label is settled. With `insist`, this copy's bag is taken
    whatever was held, even for a forgotten or pruned message.
    """
    date = min(example.date or float("inf"), time.time())
    added = ledger.execute(
        "INSERT OR IGNORE INTO messages (digest, state, origin, date) VALUES (?, ?, ?, ?)",
        (example.digest, WAITING, FOLDER, date),
    )
    message, replaced = added.lastrowid or 0, not added.rowcount
    if replaced:
        message, origin, old_version, old_fingerprint, old = ledger.execute(
            """SELECT id, origin, tokenizer, fingerprint, packed
            FROM messages LEFT JOIN bags USING (id) WHERE digest = ?""",
            (example.digest,),
        ).fetchone()
        if (old_version, old) == (version, example.packed) or (old is None and not insist):
            return message, False
        if not insist and old_version == version:
            check_bag(ledger, old_fingerprint, old)
            if origin == CORRECTION or _bulk(old) < _bulk(example.packed):
                return message, False
        ledger.execute("UPDATE messages SET date = coalesce(date, ?) WHERE id = ?", (date, message))
    ledger.execute(
        "REPLACE INTO bags VALUES (?, ?, ?, ?)",
        (message, version, fingerprint(example.packed), example.packed),
    )
    return message, replaced


def _bulk(packed: bytes) -> tuple[object, ...]:
    """Copies of one message may differ in their route. The barest counts, whichever came first."""
    bag = Bag.unpack(packed)
    return len(bag.marks), bag.measurements, packed


def fitted_bags(ledger: Ledger) -> Iterator[tuple[str | None, bytes]]:
    """Each label and bag, in the order of the digests, which no run can change."""
    rows = ledger.execute(
        """SELECT label, fingerprint, packed FROM messages LEFT JOIN bags USING (id)
        WHERE +state IN (?, ?) ORDER BY digest""",
        FITTED,
    )
    for label, expected, packed in rows:
        check_bag(ledger, expected, packed)
        yield label, packed


def corrected_bags(ledger: Ledger) -> dict[bytes, str]:
    """Labels by fingerprint. Where two corrected messages have one bag, the later word holds."""
    rows = ledger.execute(
        "SELECT digest, label FROM messages JOIN bags USING (id) WHERE origin = ? ORDER BY corrected",
        (CORRECTION,),
    )
    return dict(rows)


def check_bag(ledger: Ledger, expected: bytes, packed: object) -> None:
    """SQLite notices damage to its structure, but not to the bytes that it holds."""
    if not isinstance(packed, bytes) or fingerprint(packed) != expected:
        raise ledger.damaged()
