"""`export` and `import`: the ledger as JSON Lines. docs/model.md gives the format."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

from spamnb.errors import BadInputError, NewerModelError, UsageError
from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import Bag
from spamnb.model.bags import check_bag, store
from spamnb.model.examples import Example
from spamnb.model.ledger import (
    CORRECTION,
    FOLDER,
    FORGOTTEN,
    LEARNED,
    PRUNED,
    UNLABELLED,
    Ledger,
    open_ledger,
)
from spamnb.model.publishing import refit
from spamnb.model.settings import Settings, is_class_name
from spamnb.model.tables import FORMAT

_KIND = "spamnb export"
_STATES = (LEARNED, UNLABELLED, FORGOTTEN, PRUNED)
_MOST_TOKENS = 30_000  # a token's count must fit the matrix's 16 bits


def export_lines(folder: str) -> Iterator[bytes]:
    with open_ledger(folder, write=False) as ledger:
        chosen = f"FROM messages LEFT JOIN bags USING (id) WHERE +state IN {_STATES}"
        (count,) = ledger.execute(f"SELECT count(*) {chosen}").fetchone()
        yield _line(
            {
                "kind": _KIND,
                "format": FORMAT,
                "messages": count,
                "settings": ledger.fact("settings", {}),
            }
        )
        fields = ("state", "label", "origin", "date", "corrected", "tokenizer")
        rows = ledger.execute(
            f"SELECT digest, fingerprint, packed, {', '.join(fields)} {chosen} ORDER BY digest"
        )
        for digest, fingerprint, packed, *values in rows:
            record = {"digest": digest.hex()} | dict(zip(fields, values, strict=True))
            if record["state"] in (LEARNED, UNLABELLED):
                check_bag(ledger, fingerprint, packed)
                marks, words, numbers = packed.decode().split("\n")
                record |= {
                    "marks": marks,
                    "words": words,
                    "measurements": list(map(int, numbers.split())),
                }
            yield _line({name: value for name, value in record.items() if value is not None})


def import_lines(folder: str, lines: Iterable[bytes], name: str) -> tuple[int, dict[str, int]]:
    """Restore into an empty model, or merge. Returns how many records were taken, and the totals."""
    records = _records(lines, name)
    settings = next(records)
    with open_ledger(folder, create=True) as ledger:
        if not ledger.execute("SELECT 1 FROM messages").fetchone():
            ledger.change_settings(settings)
        taken = sum(_merge(ledger, record) for record in records)
        ledger.change_settings(
            {
                "classes": sorted(
                    {*ledger.settings().classes, *ledger.class_sizes()} - {"ham", "spam"}
                )
            }
        )
        refit(ledger)
        return taken, ledger.class_sizes()


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode() + b"\n"


def _records(lines: Iterable[bytes], name: str) -> Iterator[dict[str, Any]]:
    """The settings, then each message. Raises before the end if any of it is wrong or missing."""
    number, expected, count = 0, None, 0
    try:
        for number, line in enumerate(lines, 1):  # noqa: B007 - the error names it
            if not line.strip():
                continue
            record = json.loads(line)
            if expected is None:
                expected = _checked_heading(record, name)["messages"]
                yield record["settings"]
            else:
                count += 1
                yield _checked(record)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, UsageError):
        raise BadInputError(
            f"line {number} of {name} is not what `spamnb export` writes; export it again"
        ) from None
    if count != expected:
        raise BadInputError(f"{name} is empty or cut short; export it again")


def _checked_heading(heading: dict[str, Any], name: str) -> dict[str, Any]:
    if heading["kind"] != _KIND:
        raise ValueError
    if heading["format"] > FORMAT:
        raise NewerModelError(
            f"{name} has format {heading['format']} and this spamnb reads up to {FORMAT}; upgrade spamnb"
        )
    Settings().changed(heading["settings"])
    return heading


def _checked(record: dict[str, Any]) -> dict[str, Any]:
    state, record["digest"] = record["state"], bytes.fromhex(record["digest"])
    times = (record.get("date", 0), record.get("corrected", 0))
    sound = state in _STATES and len(record["digest"]) == 16 and all(map(math.isfinite, times))
    sound &= is_class_name(record["label"]) if state == LEARNED else "label" not in record
    sound &= record["origin"] == FOLDER or (
        record["origin"] == CORRECTION and state == LEARNED and "corrected" in record
    )
    if state in (LEARNED, UNLABELLED):
        bag = Bag(
            record["marks"].encode().split(),
            record["words"].encode().split(),
            tuple(record["measurements"]),
        )
        sound &= len(bag.measurements) == len(NAMES) and all(
            0 <= n < 2**40 for n in bag.measurements
        )
        sound &= len(bag.marks) + len(bag.words) <= _MOST_TOKENS and 0 < record["tokenizer"] < 2**31
        record["packed"] = bag.packed()
    if not sound:
        raise ValueError
    return record


def _merge(ledger: Ledger, record: dict[str, Any]) -> bool:
    """The user's latest act wins. Between two labels from folders, the model keeps its own."""
    digest, state = record["digest"], record["state"]
    if held := ledger.execute(
        "SELECT state, corrected FROM messages WHERE digest = ?", (digest,)
    ).fetchone():
        unsettled = state == LEARNED and held[0] not in (LEARNED, FORGOTTEN, PRUNED)
        if not unsettled and record.get("corrected", 0) <= (held[1] or 0):
            return False
    if "packed" in record:
        store(
            ledger,
            Example(digest, record["packed"], record.get("date")),
            record["tokenizer"],
            revive=True,
        )
    (message,) = ledger.execute(
        """INSERT INTO messages (digest, state, label, origin, corrected) VALUES (?1, ?2, ?3, ?4, ?5)
        ON CONFLICT (digest) DO UPDATE SET state = ?2, label = ?3, origin = ?4, corrected = ?5, folders = NULL
        RETURNING id""",
        (digest, state, record.get("label"), record["origin"], record.get("corrected")),
    ).fetchone()
    if "packed" not in record:
        ledger.keep_digest_only([message], state)
    return True
