"""Measures of scores and verdicts against the true labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from spamnb.bayes.base import Flags, Floats
from spamnb.bayes.intervals import interval
from spamnb.evaluation.dataset import Names


class Rate(NamedTuple):
    """Some messages out of a total, with the exact (Clopper-Pearson) 95% interval."""

    messages: int
    total: int
    percent: float
    low: float
    high: float


class ClassMeasures(NamedTuple):
    precision: float
    recall: float
    f1: float
    messages: int


def rate(flags: Flags) -> Rate:
    count, total = int(flags.sum()), len(flags)
    low, high = interval(count, total)
    return Rate(count, total, 100 * _share(count, total), 100 * low, 100 * high)


def confusion(
    labels: Names, verdicts: Names, classes: Sequence[str], answers: Sequence[str]
) -> dict[str, dict[str, int]]:
    """By true class, then by verdict."""
    return {
        name: {answer: int((verdicts[labels == name] == answer).sum()) for answer in answers}
        for name in classes
    }


def class_measures(labels: Names, verdicts: Names, name: str) -> ClassMeasures:
    """A measure with nothing to divide by is 0."""
    actual, called = labels == name, verdicts == name
    right, size, calls = (int(flags.sum()) for flags in (actual & called, actual, called))
    return ClassMeasures(
        _share(right, calls), _share(right, size), _share(2 * right, size + calls), size
    )


def ranking_error(is_spam: Flags, scores: Floats) -> float:
    """(1-ROCA)%: the pairs of spam and other mail in the wrong order, a tie counting as half."""
    spam, rest = np.sort(scores[is_spam]), scores[~is_spam]
    doubled = np.searchsorted(spam, rest, "left") + np.searchsorted(spam, rest, "right")
    return 100 * int(doubled.sum()) / (2 * len(spam) * len(rest))


def trade_off(is_spam: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """Per cent of ham lost and of spam missed, as the threshold falls past each score."""
    spam, rest = np.sort(scores[is_spam]), np.sort(scores[~is_spam])
    thresholds = np.append(np.unique(scores)[::-1], -np.inf)
    lost = 1 - np.searchsorted(rest, thresholds, "right") / len(rest)
    return 100 * lost, 100 * np.searchsorted(spam, thresholds, "right") / len(spam)


def reliability(is_spam: Flags, log_odds: Floats, bins: int = 10) -> list[tuple[float, Rate]]:
    """For each band of probability that has mail: its mean, and how much of that mail was spam."""
    promised = expit(log_odds)
    bands = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], promised)
    return [
        (float(promised[bands == band].mean()), rate(is_spam[bands == band]))
        for band in np.unique(bands)
    ]


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
