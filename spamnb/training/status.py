"""What a model holds and how well it should do, read from its tables alone."""

import os
import time
from contextlib import suppress
from typing import Any

from spamnb.scoring.folder import LEDGER, OVERLAY, TABLES
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.tables import FORMAT


def status(folder: str) -> dict[str, Any]:
    scorer = Scorer.open(folder)
    scorer.tables.verify()
    facts, sizes = scorer.facts, dict.fromkeys((TABLES, OVERLAY, LEDGER), 0)
    for name in sizes:
        with suppress(FileNotFoundError):
            sizes[name] = os.path.getsize(os.path.join(folder, name))
    rates = dict(
        zip(("ham_lost", "spam_missed"), map(float, facts["error_rates"].split()), strict=False)
    )
    return {
        "path": folder,
        "format": FORMAT,
        "tokenizer": int(facts["tokenizer"]),
        "method": facts["method"],
        "alpha": float(facts["alpha"]),
        "prior": facts["prior"] if facts["prior"].isalpha() else float(facts["prior"]),
        "threshold": scorer.threshold,
        "unsure_above": scorer.unsure_above,
        "min_messages": int(facts["min_messages"]),
        "messages": scorer.messages,
        "corrections": int(facts["corrections"]),
        "vocabulary": int(facts["vocabulary"]),
        "calibrated": facts["calibrated"] == "1",
        "min_count": int(facts["min_count"]),
        "max_vocabulary": int(facts["max_vocabulary"]) if facts["max_vocabulary"] else None,
        "word_list": int(facts["word_list"]) or None,
        "age_seconds": max(time.time() - os.path.getmtime(os.path.join(folder, TABLES)), 0),
        "bytes": {"tables": sizes[TABLES] + sizes[OVERLAY], "ledger": sizes[LEDGER]},
        "expected_errors": rates if scorer.trained else None,
    }
