"""`export` and `import`: the ledger as JSON Lines. docs/model.md gives the format."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

from spamnb.errors import BadInputError, UsageError
from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import Bag
from spamnb.ledger.bags import check_bag, store
from spamnb.ledger.database import (
    CORRECTION,
    FITTED,
    FOLDER,
    FORGOTTEN,
    LEARNED,
    PRUNED,
    Ledger,
    open_ledger,
)
from spamnb.scoring.tables import FORMAT, refuse_newer
from spamnb.training.examples import Example
from spamnb.training.publishing import refit
from spamnb.training.settings import Settings, is_class_name

_KIND = "spamnb export"
_STATES = (*FITTED, FORGOTTEN, PRUNED)
_MOST_TOKENS = 30_000  # a token's count must fit the matrix's 16 bits
_DIGEST_BYTES = 16
_MALFORMED = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    UsageError,
)

_Parsed = TypeVar("_Parsed")


class _Record(NamedTuple):
    digest: bytes
    state: str
    label: str | None
    origin: str
    corrected: float | None
    example: Example | None = None
    """Forgotten and pruned mail has none."""
    tokenizer: int = 0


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
            if record["state"] in FITTED:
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
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    cut_short = BadInputError(f"{name} is empty or cut short; export it again")
    if not (first := next(numbered, None)):
        raise cut_short
    expected, settings = _parsed(partial(_heading, name), name, *first)
    with open_ledger(folder, create=True) as ledger:
        if not ledger.execute("SELECT 1 FROM messages").fetchone():
            ledger.change_settings(settings)
        taken = [_merge(ledger, _parsed(_record, name, *line)) for line in numbered]
        if len(taken) != expected:
            raise cut_short
        classes = {*ledger.settings().classes, *ledger.class_sizes()} - {"ham", "spam"}
        ledger.change_settings({"classes": sorted(classes)})
        refit(ledger)
        return sum(taken), ledger.class_sizes()


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode() + b"\n"


def _parsed(
    read: Callable[[dict[str, Any]], _Parsed], name: str, number: int, line: bytes
) -> _Parsed:
    try:
        return read(json.loads(line))
    except _MALFORMED:
        raise BadInputError(
            f"line {number} of {name} is not what `spamnb export` writes; export it again"
        ) from None


def _heading(name: str, fields: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    """How many records follow, and the settings."""
    _require(fields["kind"] == _KIND)
    refuse_newer(name, fields["format"])
    settings = Settings().changed(fields["settings"])
    _require(all(isinstance(token, str) for token in settings.vocabulary or ()))
    return fields["messages"], fields["settings"]


def _record(fields: dict[str, Any]) -> _Record:
    digest, state, origin = bytes.fromhex(fields["digest"]), fields["state"], fields["origin"]
    label, corrected = fields.get("label"), _time(fields.get("corrected"))
    _require(len(digest) == _DIGEST_BYTES and state in _STATES)
    _require(is_class_name(fields["label"]) if state == LEARNED else label is None)
    _require(origin == FOLDER or (origin == CORRECTION and state == LEARNED and bool(corrected)))
    if state not in FITTED:
        return _Record(digest, state, label, origin, corrected)
    _require(type(fields["tokenizer"]) is int and 0 < fields["tokenizer"] < 2**31)
    example = Example(digest, _bag(fields).packed(), _time(fields.get("date")))
    return _Record(digest, state, label, origin, corrected, example, fields["tokenizer"])


def _bag(fields: dict[str, Any]) -> Bag:
    marks, words = fields["marks"].encode().split(), fields["words"].encode().split()
    measurements = tuple(fields["measurements"])
    _require(len(marks) + len(words) <= _MOST_TOKENS)
    _require(len(measurements) == len(NAMES) and all(0 <= n < 2**40 for n in measurements))
    return Bag(marks, words, measurements)


def _time(seconds: float | None) -> float | None:
    _require(seconds is None or math.isfinite(seconds))
    return None if seconds is None else float(seconds)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError


def _merge(ledger: Ledger, record: _Record) -> bool:
    """The user's latest act wins. Between two labels from folders, the model keeps its own."""
    query = "SELECT state, corrected FROM messages WHERE digest = ?"
    if held := ledger.execute(query, (record.digest,)).fetchone():
        state, corrected = held
        settles_it = record.state == LEARNED and state not in (LEARNED, FORGOTTEN, PRUNED)
        if not settles_it and (record.corrected or 0) <= (corrected or 0):
            return False
    if record.example:
        store(ledger, record.example, record.tokenizer, insist=True)
    (message,) = ledger.execute(
        """INSERT INTO messages (digest, state, label, origin, corrected) VALUES (?1, ?2, ?3, ?4, ?5)
        ON CONFLICT (digest) DO UPDATE SET state = ?2, label = ?3, origin = ?4, corrected = ?5, folders = NULL
        RETURNING id""",
        (record.digest, record.state, record.label, record.origin, record.corrected),
    ).fetchone()
    if not record.example:
        ledger.keep_digest_only([message], record.state)
    return True
