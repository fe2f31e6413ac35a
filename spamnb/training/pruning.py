"""`prune`: keep the model bounded."""

import time

from spamnb.ledger import bags, messages, rule
from spamnb.ledger.opening import open_ledger
from spamnb.training.publishing import commit_and_repair, refit_and_shred


def prune(
    folder: str, older_than_days: float | None, keep: int | None, dry_run: bool = False
) -> tuple[int, dict[str, int]]:
    """Drop the oldest mail, unlabelled first. Returns how much that was, and what is left of each class."""
    with open_ledger(folder) as ledger:
        held = [each for each in messages.labels(ledger) if each.label.state in rule.FITTED]
        dates = {each.id: bags.bag_of(ledger, each.id).age_counts_from for each in held}
        held.sort(key=lambda each: (each.label.name is None, -dates[each.id]))
        oldest = (
            -float("inf") if older_than_days is None else time.time() - older_than_days * rule.DAY
        )
        most = len(held) if keep is None else keep
        dropped = [
            messages.find_or_add(ledger, each.digest)
            for rank, each in enumerate(held)
            if rank >= most or dates[each.id] < oldest
        ]
        messages.save(ledger, [entry.changed(pruned=True) for entry in dropped])
        left = messages.class_sizes(ledger)
        if not dry_run:
            (refit_and_shred if dropped else commit_and_repair)(ledger)
        return len(dropped), left
