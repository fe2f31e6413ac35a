"""Print a verdict for each message."""

import os
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from spamnb.cli.advice import training_advice
from spamnb.cli.inputs import each_message
from spamnb.cli.terminal import coloured, has_colour, printable, say, warn
from spamnb.errors import UsageError
from spamnb.mail.message import Message
from spamnb.parallel.workers import Workers
from spamnb.scoring.folder import model_folder
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import SPAM, UNSURE, Verdict
from spamnb.stores.imap.secret import Secret
from spamnb.stores.store import Stored

if TYPE_CHECKING:
    from spamnb.mail.heading import Heading

EXIT_SPAM, EXIT_HAM, EXIT_UNSURE = 0, 1, 2


def run_classify(
    model: str | None,
    paths: Sequence[str],
    *,
    as_json: bool = False,
    exit_code: bool = False,
    threshold: float | None = None,
    workers: Workers = Workers(),
    long: bool = False,
    only: Sequence[str] = (),
    secret: Secret | None = None,
    raw: bytes | None = None,
) -> int:
    """`raw` is a message to score in place of any paths. `only` does not affect the exit code."""
    folder, run = model_folder(model), os.urandom(8)
    scorer = _scorer(folder, run)
    _check_labels(only, [*scorer.classes, UNSURE])
    if not scorer.trained:
        warn(training_advice(scorer.messages, scorer.facts.min_messages)[0])
    labels, colour = set(), has_colour()
    score = partial(_score, folder, run, threshold, long)
    results = (
        each_message(score, paths, workers, secret) if raw is None else [("-", score(Stored(raw)))]
    )
    for source, (label, log_odds, scores, about) in results:
        labels.add(label)
        if only and label not in only:
            continue
        if as_json or about:
            verdict = Verdict(label, log_odds, scorer.classes, scores)
            say(described(verdict, about, source, as_json))
        else:
            shown = coloured(label, label) if colour else label
            say(f"{shown}\t{log_odds:+.2f}\t{printable(source)}")
    if not exit_code or SPAM in labels:
        return EXIT_SPAM
    return EXIT_UNSURE if UNSURE in labels else EXIT_HAM


def described(verdict: Verdict, about: "Heading | None", source: str, as_json: bool) -> str:
    """One line, with the message's date, sender and subject if they are given."""
    fields = about._asdict() if about else {}
    if as_json:
        return json_line(verdict, source=source, **fields)
    label, score = coloured(verdict.label, verdict.label), f"{verdict.log_odds:+.2f}"
    return "\t".join((label, score, *fields.values(), printable(source)))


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
    folder: str, run: bytes, threshold: float | None, long: bool, stored: Stored
) -> tuple[str, float, list[float], "Heading | None"]:
    message = Message(stored.raw)
    verdict, about = _scorer(folder, run).score_decoded(stored.raw, message, threshold), None
    if long:
        from spamnb.mail.heading import heading  # dates are slow to import

        about = heading(message)
    return verdict.label, verdict.log_odds, verdict.scores, about


def _check_labels(given: Sequence[str], known: Sequence[str]) -> None:
    for label in given:
        if label not in known:
            raise UsageError(f"no verdict is named {label}; give --only one of {', '.join(known)}")
