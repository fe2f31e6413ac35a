"""The lines of an export, as fields. Whatever is read is checked first."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from spamnb.errors import BadInputError, UsageError
from spamnb.features.keys import KEY_BYTES, MOST_TOKENS, pack_counts, unpack_counts
from spamnb.features.measurements import NAMES, Measurements
from spamnb.ledger import format_1, messages, rule
from spamnb.ledger.bags import KeptBag
from spamnb.ledger.rule import History, label_of
from spamnb.scoring.rulings import LISTED
from spamnb.scoring.tables import FORMAT, refuse_newer
from spamnb.training.sender_lists import entry_of
from spamnb.training.settings import Settings, is_class_name

_KIND = "spamnb export"
_SENT = "sent"
_STATES = (*rule.FITTED, rule.FORGOTTEN, rule.PRUNED)
_DIGEST_BYTES = 16
_KEY_DIGITS = 2 * KEY_BYTES
_TIMES = {"said_at", "moved_at", "delivered", "received", "waiting_since", "sorted_at"}
_MALFORMED = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    UsageError,
)


class Heading(NamedTuple):
    format: int
    messages: int
    settings: dict[str, Any]
    senders: dict[str, Any]


class Record(NamedTuple):
    digest: bytes
    history: History
    bag: KeptBag | None
    """Forgotten and pruned mail has none."""


class SentRecord(NamedTuple):
    digest: bytes
    addresses: list[int]


def heading(count: int, settings: dict[str, Any], senders: dict[str, Any]) -> dict[str, Any]:
    return {"kind": _KIND, **Heading(FORMAT, count, settings, senders)._asdict()}


def fields_of(record: Record | SentRecord) -> dict[str, Any]:
    fields: dict[str, Any] = {"digest": record.digest.hex()}
    if isinstance(record, SentRecord):
        return fields | {"state": _SENT, "addresses": list(map(_key_text, record.addresses))}
    fields |= _summary(record.history)
    if record.bag:
        counts, measurements = unpack_counts(record.bag.packed)
        fields |= {
            "date": record.bag.age_counts_from,
            "own_date": record.bag.date,
            "tokenizer": record.bag.tokenizer,
            "keys": {_key_text(key): count for key, count in counts.items()},
            "measurements": measurements,
        }
    return fields | {"history": messages.fields_of(record.history)}


def parse_heading(name: str, number: int, line: bytes) -> Heading:
    with _refusing_malformed(name, number):
        fields = json.loads(line)
        _require(fields["kind"] == _KIND)
        refuse_newer(name, fields["format"])
        settings, senders = Settings().changed(fields["settings"]), fields.get("senders", {})
        _require(
            all(isinstance(text, str) for text in (*settings.skip, *(settings.vocabulary or ())))
        )
        for entry, (label, said_at) in senders.items():
            _require(entry_of(entry) == entry and label in LISTED and math.isfinite(said_at))
        return Heading(fields["format"], fields["messages"], fields["settings"], senders)


def parse(heading: Heading, name: str, number: int, line: bytes) -> Record | SentRecord:
    with _refusing_malformed(name, number):
        fields = json.loads(line)
        digest, state = bytes.fromhex(fields["digest"]), fields["state"]
        _require(len(digest) == _DIGEST_BYTES)
        if state == _SENT:
            _require(len(fields["addresses"]) > 0)
            return SentRecord(digest, list(map(_key, fields["addresses"])))
        history = _history(fields, heading.format)
        return Record(
            digest, history, _bag(fields, heading.format) if state in rule.FITTED else None
        )


def _summary(history: History) -> dict[str, Any]:
    """What the rule makes of the history, for programs that read exports."""
    label = label_of(history)
    fields = {
        "state": label.state,
        "label": label.name,
        "origin": rule.CORRECTION if label.origin == rule.CORRECTION else rule.FOLDER,
        "corrected": history.said_at if history.corrected and not history.pruned else None,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _history(fields: dict[str, Any], version: int) -> History:
    state, label, origin = fields["state"], fields.get("label"), fields["origin"]
    _require(state in _STATES and origin in (rule.FOLDER, rule.CORRECTION))
    _require(is_class_name(fields["label"]) if state == rule.LEARNED else label is None)
    _require(math.isfinite(fields.get("corrected", 0)))
    _require(origin == rule.FOLDER or (state == rule.LEARNED and fields["corrected"] > 0))
    history = History(**fields["history"]) if version > 1 else History()
    for name, value in messages.fields_of(history).items():
        _require(_is_valid(name, value))
    # The plain fields decide, so that a program may relabel a message by them alone.
    summary = _summary(history)
    if version == 1 or any(summary.get(name) != fields.get(name) for name in ("state", "label")):
        return format_1.history_of(state, label, origin, fields.get("corrected"))
    return history


def _is_valid(name: str, value: Any) -> bool:
    """Whether a history's field can have this value, which is not its default."""
    if name in _TIMES:
        return math.isfinite(value)
    if name in ("said", "lay", "mark"):
        return (name, value) == ("said", rule.FORGET) or is_class_name(value)
    if name == "state":
        return value in (*rule.FITTED, *rule.HELD_BACK)
    return isinstance(value, str) if name == "verdict" else value == 1


def _bag(fields: dict[str, Any], version: int) -> KeptBag:
    tokenizer, date = fields["tokenizer"], fields.get("date") or time.time()
    own_date = fields["own_date"] if version > 1 else fields.get("date")
    measurements: Measurements = tuple(fields["measurements"])
    _require(type(tokenizer) is int and 0 < tokenizer < 2**31)
    _require(math.isfinite(date) and math.isfinite(own_date or 0))
    _require(len(measurements) == len(NAMES))
    _require(all(isinstance(amount, int) and 0 <= amount < 2**32 for amount in measurements))
    if version == 1:
        marks, words = fields["marks"].encode(), fields["words"].encode()
        _require(len(marks.split()) + len(words.split()) <= MOST_TOKENS)
        return KeptBag(tokenizer, own_date, date, format_1.bag_of(marks, words, measurements))
    counts = _counts(fields["keys"])
    _require(sum(counts.values()) <= MOST_TOKENS)
    return KeptBag(tokenizer, own_date, date, pack_counts(counts, measurements))


def _counts(by_text: dict[str, int]) -> dict[int, int]:
    _require(all(type(count) is int and count > 0 for count in by_text.values()))
    return {_key(text): count for text, count in by_text.items()}


def _key_text(key: int) -> str:
    return key.to_bytes(KEY_BYTES).hex()


def _key(text: str) -> int:
    _require(len(text) == _KEY_DIGITS)
    return int.from_bytes(bytes.fromhex(text))


@contextmanager
def _refusing_malformed(name: str, number: int) -> Iterator[None]:
    try:
        yield
    except _MALFORMED:
        raise BadInputError(
            f"line {number} of {name} is not what `spamnb export` writes; export it again"
        ) from None


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError
