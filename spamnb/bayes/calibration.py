"""A straight line from raw scores to true log-odds (Platt scaling), fitted on held-out scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spamnb.bayes.base import SPAM, Floats, Labels, log_prior, memberships, spam_log_odds

# What people keep is a poor guide to what they receive: Junk empties itself, or years of it are
# set against a few weeks of ham. So the data moves the prior only this far.
_LEAST_SPAM, _MOST_SPAM = 0.1, 0.6
_FOLDS = 3
# These two are in units of the scores' spread.
_FARTHEST, _LEAST_SLOPE = 3.0, 0.05
_MOST_NEWTON_STEPS, _NEGLIGIBLE = 50, 1e-6


class Calibration(NamedTuple):
    """True log-odds = slope × raw log-odds + shift."""

    slope: float = 1.0
    shift: float = 0.0

    def apply(self, log_scores: Floats) -> Floats:
        scaled = log_scores * self.slope
        scaled[:, SPAM] += self.shift
        return scaled


def fit_calibration(held_out: Floats, labels: Labels, prior: str | float = "data") -> Calibration:
    """The logistic regression of the labels on the held-out scores (Platt, 1999)."""
    is_spam = labels == SPAM
    spam, rest = int(is_spam.sum()), int((~is_spam).sum())
    share = spam / (spam + rest)
    scores = spam_log_odds(held_out)
    spam_centre, rest_centre = np.median(scores[is_spam]), np.median(scores[~is_spam])
    centre = float(spam_centre + rest_centre) / 2
    spread = float(np.median(np.abs(scores - centre))) or 1.0
    # A few scores in the thousands would otherwise decide the line alone.
    standard = np.clip((scores - centre) / spread, -_FARTHEST, _FARTHEST)
    # Platt's soft targets: a class of n messages cannot show odds much beyond n to 1.
    targets = np.where(is_spam, (spam + 1) / (spam + 2), 1 / (rest + 2))
    slope, shift = _logistic_line(standard, targets)
    if slope < _LEAST_SLOPE:  # the scores say nothing of the odds, but still keep their order
        slope, shift = _LEAST_SLOPE, _logit(share)
    shift += prior_shift(share, labels, prior)
    return Calibration(slope / spread, shift - slope * centre / spread)


def prior_shift(share: float, labels: Labels, prior: str | float) -> float:
    """What to add to log-odds that hold where `share` of mail is spam, to make them hold for `prior`."""
    wanted = float(np.clip(share, _LEAST_SPAM, _MOST_SPAM))
    if prior != "data":
        wanted = float(np.exp(log_prior(memberships(labels), prior)[SPAM]))
    return _logit(wanted) - _logit(share)


def logistic(log_odds: Floats) -> Floats:
    """1 / (1 + exp(-x)), in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def cross_validated(score: Callable[[Labels, Labels], Floats], labels: Labels) -> Floats:
    """Held-out scores from `score(training rows, test rows)`. A lone example is never held out."""
    folds = np.empty(len(labels), np.intp)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % _FOLDS
    alone = np.bincount(labels)[labels] == 1
    held_out = np.zeros((len(labels), labels.max() + 1))
    for fold in range(_FOLDS):
        test = (folds == fold) & ~alone
        if test.any():
            held_out[test] = score(np.flatnonzero(~test), np.flatnonzero(test))
    return held_out


def _logistic_line(scores: Floats, targets: Floats) -> tuple[float, float]:
    """The slope and shift with the least log loss, by Newton's method with steps halved as needed."""
    design = np.column_stack([scores, np.ones_like(scores)])

    def loss(line: Floats) -> float:
        odds = design @ line
        return float((np.logaddexp(0, odds) - targets * odds).sum())

    line = np.zeros(2)
    for _ in range(_MOST_NEWTON_STEPS):
        predicted = logistic(design @ line)
        curvature = (design.T * (predicted * (1 - predicted))) @ design + _NEGLIGIBLE * np.eye(2)
        step = np.linalg.solve(curvature, design.T @ (predicted - targets))
        before = loss(line)
        while np.abs(step).max() > _NEGLIGIBLE and loss(line - step) > before:
            step /= 2
        if np.abs(step).max() <= _NEGLIGIBLE:
            break
        line = line - step
    return float(line[0]), float(line[1])


def _logit(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))
