"""`prune`: keep the model bounded."""

import time

from spamnb.ledger.database import FITTED, PRUNED, open_ledger
from spamnb.training.publishing import refit_and_shred, repair

_DAY = 86_400


def prune(
    folder: str, older_than_days: float | None, keep: int | None, dry_run: bool = False
) -> tuple[int, dict[str, int]]:
    """Drop the oldest mail, unlabelled first. Returns how much that was, and what is left of each class."""
    with open_ledger(folder) as ledger:
        rows = ledger.execute(
            """SELECT id, date FROM messages WHERE state IN (?, ?)
            ORDER BY label IS NULL, date DESC, digest""",
            FITTED,
        ).fetchall()
        oldest = -float("inf") if older_than_days is None else time.time() - older_than_days * _DAY
        most = len(rows) if keep is None else keep
        dropped = [
            message for rank, (message, date) in enumerate(rows) if rank >= most or date < oldest
        ]
        ledger.keep_digest_only(dropped, PRUNED)
        left = ledger.class_sizes()
        if not dry_run:
            (refit_and_shred if dropped else repair)(ledger)
        return len(dropped), left
