"""What a model holds and how well it should do, read from its tables alone."""

import os
import time
from contextlib import suppress
from typing import Any

from spamnb.scoring.facts import Facts
from spamnb.scoring.folder import LEDGER, OVERLAY, TABLES
from spamnb.scoring.scorer import Scorer


def status(folder: str) -> dict[str, Any]:
    scorer = Scorer.open(folder)
    scorer.tables.verify()
    facts, sizes = scorer.facts, dict.fromkeys((TABLES, OVERLAY, LEDGER), 0)
    for name in sizes:
        with suppress(FileNotFoundError):
            sizes[name] = os.path.getsize(os.path.join(folder, name))
    return {
        "path": folder,
        "format": (scorer.overlay or scorer.tables).format,
        "tokenizer": facts.tokenizer,
        "method": facts.method,
        "alpha": facts.alpha,
        "prior": facts.prior,
        "threshold": scorer.threshold,
        "unsure_above": facts.unsure_above,
        "min_messages": facts.min_messages,
        "messages": scorer.messages,
        "set_aside": facts.set_aside,
        "corrections": facts.corrections,
        "vocabulary": facts.vocabulary,
        "calibrated": facts.calibrated,
        "min_count": facts.min_count,
        "max_vocabulary": facts.max_vocabulary,
        "word_list": facts.word_list or None,
        "age_seconds": max(time.time() - os.path.getmtime(os.path.join(folder, TABLES)), 0),
        "bytes": {"tables": sizes[TABLES] + sizes[OVERLAY], "ledger": sizes[LEDGER]},
        "expected_errors": _expected_errors(facts)
        if scorer.trained and facts.error_rates
        else None,
    }


def _expected_errors(facts: Facts) -> dict[str, Any]:
    """The shares of held-out ham lost and spam missed, each with its 95% interval."""
    from spamnb.bayes.intervals import interval  # needs SciPy

    # Format 1 tested every message.
    spam = facts.messages[1]
    ham, spam = facts.tested or (sum(facts.messages) - spam, spam)
    lost, missed = facts.error_rates
    return {
        "ham_lost": lost,
        "ham_lost_interval": list(interval(round(lost * ham), ham)),
        "ham_tested": ham,
        "spam_missed": missed,
        "spam_missed_interval": list(interval(round(missed * spam), spam)),
        "spam_tested": spam,
    }
