"""Print a verdict for each message."""

import os
from collections.abc import Sequence
from functools import lru_cache, partial

from spamnb.cli.advice import training_advice
from spamnb.cli.inputs import each_message
from spamnb.cli.terminal import coloured, has_colour, printable, say, warn
from spamnb.parallel.workers import Workers
from spamnb.scoring.folder import model_folder
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import SPAM, UNSURE, Verdict
from spamnb.stores.store import Stored

EXIT_SPAM, EXIT_HAM, EXIT_UNSURE = 0, 1, 2


def run_classify(
    model: str | None,
    paths: Sequence[str],
    *,
    as_json: bool = False,
    exit_code: bool = False,
    threshold: float | None = None,
    workers: Workers = Workers(),
) -> int:
    folder, run = model_folder(model), os.urandom(8)
    scorer = _scorer(folder, run)
    if not scorer.trained:
        warn(training_advice(scorer.messages, scorer.facts.min_messages)[0])
    labels, colour = set(), has_colour()
    score = partial(_score, folder, run, threshold)
    for source, (label, log_odds, scores) in each_message(score, paths, workers):
        labels.add(label)
        if as_json:
            say(json_line(Verdict(label, log_odds, scorer.classes, scores), source=source))
        else:
            shown = coloured(label, label) if colour else label
            say(f"{shown}\t{log_odds:+.2f}\t{printable(source)}")
    if not exit_code or SPAM in labels:
        return EXIT_SPAM
    return EXIT_UNSURE if UNSURE in labels else EXIT_HAM


def json_line(verdict: Verdict, **more: object) -> str:
    import json

    fields = {
        "verdict": verdict.label,
        "log_odds": verdict.log_odds,
        "probability": verdict.probability,
    }
    return json.dumps(fields | more | {"probabilities": verdict.probabilities})


@lru_cache(maxsize=1)
def _scorer(folder: str, run: bytes) -> Scorer:
    """One for each run, since a cluster's workers outlive a model."""
    return Scorer.open(folder)


def _score(
    folder: str, run: bytes, threshold: float | None, stored: Stored
) -> tuple[str, float, list[float]]:
    verdict = _scorer(folder, run).score(stored.raw, threshold)
    return verdict.label, verdict.log_odds, verdict.scores
