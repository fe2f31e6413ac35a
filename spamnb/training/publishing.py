"""Derive the tables from the ledger, and put them where readers find them."""

import os
import sys
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from spamnb.address_space import require_room_for
from spamnb.errors import DamagedModelError, NewerModelError, NoModelError
from spamnb.features import tokenizer
from spamnb.ledger import bags, messages, rule, sent
from spamnb.ledger.database import Ledger
from spamnb.ledger.opening import open_ledger
from spamnb.private_files import STAGED, flush_to_disk, replacing
from spamnb.scoring.facts import Facts
from spamnb.scoring.folder import OVERLAY, TABLES, TRACES
from spamnb.scoring.rulings import Rulings
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.tables import FORMAT, Tables
from spamnb.training.kept_settings import settings_in
from spamnb.training.methods import DEFAULT_METHOD

if TYPE_CHECKING:
    from spamnb.training.fitting import Fit


class _Held(NamedTuple):
    """The messages that go into the fit, in columns, which take a tenth of the memory of rows."""

    ids: "array[int]"
    labels: list[str | None]
    vouched: list[bool]
    corrections: dict[bytes, str]
    """Labels by digest."""


def intact_scorer(folder: str) -> Scorer | None:
    try:
        scorer = Scorer.open(folder)
        for tables in _files(scorer).values():
            tables.verify()
    except (DamagedModelError, NewerModelError, NoModelError):
        # The ledger has our format, so tables that claim a newer one are damaged or misplaced.
        return None
    return scorer


def is_current(ledger: Ledger, scorer: Scorer) -> bool:
    """Whether this release would give these very files from the ledger."""
    checksums = {name: tables.checksum for name, tables in _files(scorer).items()}
    versions = scorer.tables.format, scorer.facts.tokenizer
    return ledger.fact("published") == checksums and versions == (FORMAT, tokenizer.VERSION)


def current_scorer(ledger: Ledger) -> Scorer | None:
    scorer = intact_scorer(ledger.folder)
    return scorer if scorer and is_current(ledger, scorer) else None


def refit(ledger: Ledger) -> Facts:
    """Fit on all that the ledger holds, and commit."""
    held = _held(ledger)
    fitted = _fit(ledger, held)
    messages.note_set_aside(ledger, compress(held.ids, fitted.set_aside.tolist()))
    encoded = fitted.encoded(_rulings(ledger, held))
    tables = Tables.from_bytes(encoded)
    ledger.set_fact("published", {TABLES: tables.checksum})
    ledger.set_fact("refit tried", None)
    publish(ledger, TABLES, encoded)
    _remove(ledger, OVERLAY, OVERLAY + STAGED)
    return Facts.parse(tables.facts)


def fit_of(folder: str) -> "Fit":
    """The fit that `train` would publish. Nothing is written."""
    with open_ledger(folder, write=False) as ledger:
        return _fit(ledger, _held(ledger))


def refit_and_shred(ledger: Ledger) -> None:
    """For when mail was taken out, and nothing of it may stay."""
    ledger.ask_for_rewrite()
    refit(ledger)
    _remove(ledger, TRACES)


def commit_and_repair(ledger: Ledger) -> None:
    """For a writer that may have changed nothing in the fit."""
    if current_scorer(ledger):
        ledger.commit()
    else:
        refit(ledger)


def publish(ledger: Ledger, name: str, encoded: bytes) -> None:
    """Write, commit, rename. Killed before the rename, it leaves a mismatch for the next writer."""
    tables = os.path.join(ledger.folder, TABLES)
    like = tables if os.path.exists(tables) else ledger.folder
    with replacing(os.path.join(ledger.folder, name), like) as file:
        file.write(encoded)
        flush_to_disk(file)
        ledger.commit()


def _files(scorer: Scorer) -> dict[str, Tables]:
    return {TABLES: scorer.tables} | ({OVERLAY: scorer.overlay} if scorer.overlay else {})


def _held(ledger: Ledger) -> _Held:
    held = _Held(array("q"), [], [], {})
    for number, digest, (state, name, origin) in messages.labels(ledger):
        if state in rule.FITTED:
            held.ids.append(number)
            held.labels.append(name and sys.intern(name))
            held.vouched.append(origin != rule.FOLDER)
            if name and origin == rule.CORRECTION:
                held.corrections[digest] = name
    return held


def _fit(ledger: Ledger, held: _Held) -> "Fit":
    require_room_for("numpy")
    # NumPy takes longer to import than a run with nothing new takes in all.
    from spamnb.features.matrix import build_matrix
    from spamnb.training.fitting import fit

    settings = settings_in(ledger)
    dates: list[float | None] = []

    def packed_bags() -> Iterator[bytes]:
        for number in held.ids:
            bag = bags.bag_of(ledger, number)
            dates.append(bag.date)
            yield bag.packed

    return fit(
        build_matrix(packed_bags(), counted=settings.method != DEFAULT_METHOD),
        held.labels,
        settings,
        held.vouched,
        dates,
    )


def _rulings(ledger: Ledger, held: _Held) -> Rulings:
    senders = {entry: label for entry, (label, _) in ledger.fact("senders", {}).items() if label}
    # The other methods score exactly as in the textbooks.
    is_default = settings_in(ledger).method == DEFAULT_METHOD
    return Rulings(held.corrections, senders, sent.correspondents(ledger) if is_default else ())


def _remove(ledger: Ledger, *names: str) -> None:
    for name in names:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(ledger.folder, name))
