"""What one method's scores come to."""

from typing import NamedTuple

import numpy as np

from spamnb.evaluation.dataset import Dataset, Flags
from spamnb.evaluation.metrics import (
    ClassMeasures,
    Rate,
    class_measures,
    confusion,
    ranking_error,
    rate,
)
from spamnb.evaluation.trials import Scored
from spamnb.scoring.verdict import SPAM, UNSURE
from spamnb.training.settings import Settings

_CALIBRATED_THRESHOLDS = (-2.0, 0.0, 1.0, 4.0, 6.0)
_HAM_LOST_SHARES = (0.05, 0.01, 0.001, 0.0)


class Errors(NamedTuple):
    """Mail of any class but spam counts as ham, and unsure mail as delivered."""

    threshold: float
    ham_lost: Rate
    spam_missed: Rate


class Mistake(NamedTuple):
    source: str
    label: str
    verdict: str
    log_odds: float
    date: str
    sender: str
    subject: str


class Undoubted(NamedTuple):
    """The errors without the scored messages that `train` would set aside."""

    set_aside: int
    ham_lost: Rate
    spam_missed: Rate
    one_minus_roca_percent: float
    thresholds: list[Errors]


class Summary(NamedTuple):
    method: str
    scored: int
    threshold: float
    ham_lost: Rate
    spam_missed: Rate
    one_minus_roca_percent: float
    confusion: dict[str, dict[str, int]]
    classes: dict[str, ClassMeasures]
    thresholds: list[Errors]
    worst_mistakes: list[Mistake]
    undoubted: Undoubted


def summarise(
    data: Dataset, scored: Scored, settings: Settings, mistakes: int, doubted: Flags
) -> Summary:
    labels, verdicts, classes = scored.labels, scored.verdicts, data.classes
    thresholds = _thresholds(scored, settings)
    return Summary(
        settings.method,
        len(labels),
        *_errors(scored, settings.spam_above),
        ranking_error(scored.is_spam, scored.log_odds),
        confusion(labels, verdicts, classes, classes + [UNSURE] * (UNSURE in verdicts)),
        {name: class_measures(labels, verdicts, name) for name in classes},
        [_errors(scored, threshold) for threshold in thresholds],
        _worst_mistakes(data, scored, mistakes),
        _undoubted(scored, doubted, settings.spam_above, thresholds),
    )


def _undoubted(scored: Scored, doubted: Flags, in_use: float, thresholds: list[float]) -> Undoubted:
    kept = scored.without(doubted)
    if kept.is_spam.all() or not kept.is_spam.any():  # nothing would be left to compare
        kept = scored
    errors = _errors(kept, in_use)
    return Undoubted(
        len(scored.rows) - len(kept.rows),
        errors.ham_lost,
        errors.spam_missed,
        ranking_error(kept.is_spam, kept.log_odds),
        [_errors(kept, threshold) for threshold in thresholds],
    )


def _errors(scored: Scored, threshold: float) -> Errors:
    called = scored.log_odds > threshold
    return Errors(threshold, rate(called[~scored.is_spam]), rate(~called[scored.is_spam]))


def _thresholds(scored: Scored, settings: Settings) -> list[float]:
    """Raw scores have no fixed scale, so their thresholds come from the scores that ham got."""
    if settings.calibrated:
        return sorted({settings.spam_above, *_CALIBRATED_THRESHOLDS})
    ham = scored.log_odds[~scored.is_spam]
    tops = np.quantile(ham, 1 - np.array(_HAM_LOST_SHARES), method="higher")
    return sorted({settings.spam_above, *(np.ceil(tops * 10) / 10).tolist()})


def _worst_mistakes(data: Dataset, scored: Scored, count: int) -> list[Mistake]:
    """Up to `count` each of ham lost, spam missed, and mail sorted into a wrong class."""
    wrong = scored.verdicts != scored.labels
    lost, missed = wrong & (scored.verdicts == SPAM), wrong & scored.is_spam
    missorted = wrong & ~lost & ~missed & (scored.verdicts != UNSURE)
    rising = np.argsort(scored.log_odds, kind="stable")
    return [
        Mistake(
            data.sources[scored.rows[entry]],
            str(scored.labels[entry]),
            str(scored.verdicts[entry]),
            float(scored.log_odds[entry]),
            *data.headings[scored.rows[entry]],
        )
        for kind, order in ((lost, rising[::-1]), (missed, rising), (missorted, rising))
        for entry in order[kind[order]][:count]
    ]
