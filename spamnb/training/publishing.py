"""Derive the tables from the ledger, and put them where readers find them."""

import os
from collections.abc import Iterator
from contextlib import suppress

from spamnb.errors import DamagedModelError, NewerModelError, NoModelError
from spamnb.features import tokenizer
from spamnb.features.keys import pack
from spamnb.features.tokenizer import Bag
from spamnb.ledger.bags import corrected_bags, fitted_bags
from spamnb.ledger.database import Ledger
from spamnb.parallel.workers import Workers
from spamnb.private_files import STAGED, flush_to_disk, replacing
from spamnb.scoring.folder import OVERLAY, TABLES
from spamnb.scoring.rulings import Rulings
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.tables import Tables


def current_scorer(ledger: Ledger) -> Scorer | None:
    """The scorer, if its files are whole and are the ones that the ledger last published."""
    try:
        scorer = Scorer.open(ledger.folder)
        opened = {TABLES: scorer.tables} | ({OVERLAY: scorer.overlay} if scorer.overlay else {})
        for tables in opened.values():
            tables.verify()
    except (DamagedModelError, NewerModelError, NoModelError):
        # The ledger has our format, so tables that claim a newer one are damaged or misplaced.
        return None
    published = ledger.fact("published") == {
        name: tables.checksum for name, tables in opened.items()
    }
    return scorer if published and scorer.facts.tokenizer == tokenizer.VERSION else None


def refit(ledger: Ledger, workers: Workers = Workers()) -> None:
    """Fit on all that the ledger holds, and commit."""
    # NumPy and SciPy take longer to import than a run with nothing new takes in all.
    from spamnb.training.fitting import fit
    from spamnb.training.matrices import matrix_of

    labels: list[str | None] = []

    def bags() -> Iterator[bytes]:
        for label, packed in fitted_bags(ledger):
            labels.append(label)
            yield pack(Bag.unpack(packed))

    fitted = fit(matrix_of(bags(), workers), labels, ledger.settings())
    encoded = fitted.encoded(Rulings(corrected_bags(ledger)))
    ledger.set_fact("published", {})
    publish(ledger, TABLES, encoded)
    for name in (OVERLAY, OVERLAY + STAGED):
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(ledger.folder, name))


def refit_and_shred(ledger: Ledger, workers: Workers = Workers()) -> None:
    """For when mail was taken out: SQLite wipes deleted rows, but not copies left by moving them."""
    refit(ledger, workers)
    ledger.execute("VACUUM")


def repair(ledger: Ledger) -> None:
    """For a writer that changed nothing."""
    if current_scorer(ledger) is None:
        refit(ledger)


def publish(ledger: Ledger, name: str, encoded: bytes) -> None:
    """Write, commit, rename. Killed before the rename, it leaves a mismatch for the next writer."""
    tables = os.path.join(ledger.folder, TABLES)
    ledger.set_fact(
        "published", ledger.fact("published") | {name: Tables.from_bytes(encoded).checksum}
    )
    like = tables if os.path.exists(tables) else ledger.folder
    with replacing(os.path.join(ledger.folder, name), like) as file:
        file.write(encoded)
        flush_to_disk(file)
        ledger.commit()
