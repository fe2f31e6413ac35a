"""What a model holds and how well it should do, read from its tables alone."""

import os
import time
from contextlib import suppress
from typing import Any

from spamnb.scoring.folder import LEDGER, OVERLAY, TABLES
from spamnb.scoring.scorer import Scorer


def status(folder: str) -> dict[str, Any]:
    scorer = Scorer.open(folder)
    scorer.tables.verify()
    facts, sizes = scorer.facts, dict.fromkeys((TABLES, OVERLAY, LEDGER), 0)
    for name in sizes:
        with suppress(FileNotFoundError):
            sizes[name] = os.path.getsize(os.path.join(folder, name))
    rates = dict(zip(("ham_lost", "spam_missed"), facts.error_rates, strict=False))
    return {
        "path": folder,
        "format": scorer.tables.format,
        "tokenizer": facts.tokenizer,
        "method": facts.method,
        "alpha": facts.alpha,
        "prior": facts.prior,
        "threshold": scorer.threshold,
        "unsure_above": facts.unsure_above,
        "min_messages": facts.min_messages,
        "messages": scorer.messages,
        "corrections": facts.corrections,
        "vocabulary": facts.vocabulary,
        "calibrated": facts.calibrated,
        "min_count": facts.min_count,
        "max_vocabulary": facts.max_vocabulary,
        "word_list": facts.word_list or None,
        "age_seconds": max(time.time() - os.path.getmtime(os.path.join(folder, TABLES)), 0),
        "bytes": {"tables": sizes[TABLES] + sizes[OVERLAY], "ledger": sizes[LEDGER]},
        "expected_errors": rates if scorer.trained else None,
    }
