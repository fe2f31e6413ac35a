"""True odds from held-out scores, where some of the labels are wrong.

A message with the raw score s is spam with the probability p = logistic(slope × s + shift). Some
share of all spam is filed as ham, and some share of all ham as spam, so by Bayes' rule

    P(spam | s, filed as ham) = p × spam_as_ham / (p × spam_as_ham + (1 - p) × (1 - ham_as_spam))

and likewise for mail filed as spam. The line and the two shares are fitted together, by
expectation maximisation. Misfiled spam shows as a steady share of ham labels among even the highest
scores. Ham that is merely hard thins out as the scores rise, so it leaves the shares at nothing.
"""

from typing import NamedTuple

import numpy as np

from spamnb.bayes.base import SPAM, Flags, Floats, Labels, spam_log_odds
from spamnb.bayes.calibration import Calibration, fit_calibration, logistic, prior_shift

# The default method's scores have much the same slope on all mail measured. Only errors can show a
# slope, and even thousands of messages have few, so this belief predicts better than a free fit.
# It is Student's t, which plenty of evidence can overrule.
_USUAL_SLOPE, _SLOPE_SPREAD, _SLOPE_FREEDOM = 2.0, 0.1, 30
_LEAST_SLOPE = 0.05
# Raw scores lean to the larger class, so the shift is usually this multiple of log(ham / spam).
# That belief decides where held-out scores make no errors at all, as when the mail is near copies.
_USUAL_SHIFT, _SHIFT_SPREAD = 0.75, 1.0
# So many wrong labels are put down to chance. Ham seldom stays in Junk, so that takes more proof.
_CHANCE_SPAM_AS_HAM, _CHANCE_HAM_AS_SPAM = 0.5, 2.0
# A thin Junk is a poor witness: one more is put down to chance for every so many ham to a spam.
_HAM_TO_A_SPAM = 25
_MOST_SPAM_AS_HAM, _MOST_HAM_AS_SPAM = 0.85, 0.2
# No label is doubted unless the highest scores have this many times the spam labels of the lowest.
_LEAST_CONTRAST = 4.0
_STEPS, _STEPS_FOR_THE_LINE_ALONE = 20, 3
_TINY = 1e-6


class Misfiling(NamedTuple):
    """The shares of all true spam, and of all true ham, that have the wrong label."""

    spam_as_ham: float
    ham_as_spam: float


class Judgement(NamedTuple):
    calibration: Calibration
    doubted: Flags
    """Whether each label is more likely wrong than right."""


def judge_labels(held_out: Floats, labels: Labels, vouched: Flags, prior: str | float) -> Judgement:
    """Every class but spam counts as ham here. A `vouched` label is taken to be right."""
    scores, filed_as_spam = spam_log_odds(held_out), labels == SPAM
    spam_median, ham_median = np.median(scores[filed_as_spam]), np.median(scores[~filed_as_spam])
    # Beyond one class's median there is hardly any of the other, but for what is misfiled.
    misfiling = Misfiling(
        float((~filed_as_spam)[scores >= spam_median].mean()),
        float(filed_as_spam[scores <= ham_median].mean()),
    )
    if 1 - misfiling.spam_as_ham <= _LEAST_CONTRAST * misfiling.ham_as_spam:
        # The scores can hardly tell the labels apart, so they can contradict none.
        return Judgement(fit_calibration(held_out, labels, prior), np.zeros(len(labels), bool))
    line = np.array([_USUAL_SLOPE, -_USUAL_SLOPE * (spam_median + ham_median) / 2])
    design = np.column_stack([scores, np.ones_like(scores)])
    for step in range(_STEPS):
        predicted = logistic(design @ line)
        spam = np.where(vouched, filed_as_spam, _spam_given(predicted, filed_as_spam, misfiling))
        line = _better_line(line, design, predicted, spam)
        if step >= _STEPS_FOR_THE_LINE_ALONE:
            misfiling = _misfiling(spam, filed_as_spam)
    shift = line[1] + prior_shift(float(spam.mean()), labels, prior)
    return Judgement(Calibration(float(line[0]), float(shift)), abs(spam - filed_as_spam) > 0.5)


def _spam_given(predicted: Floats, filed_as_spam: Flags, misfiling: Misfiling) -> Floats:
    """P(spam | score, label), from P(spam | score)."""
    spam_as_ham = min(max(misfiling.spam_as_ham, _TINY), _MOST_SPAM_AS_HAM)
    ham_as_spam = min(max(misfiling.ham_as_spam, _TINY**2), _MOST_HAM_AS_SPAM)
    if_spam = predicted * np.where(filed_as_spam, 1 - spam_as_ham, spam_as_ham)
    if_ham = (1 - predicted) * np.where(filed_as_spam, ham_as_spam, 1 - ham_as_spam)
    return if_spam / (if_spam + if_ham)


def _misfiling(spam: Floats, filed_as_spam: Flags) -> Misfiling:
    ham = 1 - spam
    chance = _CHANCE_SPAM_AS_HAM + ham.sum() / spam.sum() / _HAM_TO_A_SPAM
    return Misfiling(
        (spam[~filed_as_spam].sum() - chance) / spam.sum(),
        (ham[filed_as_spam].sum() - _CHANCE_HAM_AS_SPAM) / ham.sum(),
    )


def _better_line(line: Floats, design: Floats, predicted: Floats, spam: Floats) -> Floats:
    """One Newton step of logistic regression towards `spam`, with the beliefs about the line."""
    unusual = line - [_USUAL_SLOPE, _USUAL_SHIFT * np.log((1 - spam).sum() / spam.sum())]
    slope_pull = (_SLOPE_FREEDOM + 1) / (_SLOPE_FREEDOM * _SLOPE_SPREAD**2 + unusual[0] ** 2)
    pull = np.array([slope_pull, 1 / _SHIFT_SPREAD**2])
    curvature = (design.T * (predicted * (1 - predicted))) @ design + np.diag(pull)
    gradient = design.T @ (predicted - spam) + pull * unusual
    step = np.linalg.solve(curvature, gradient)
    # Far from the answer a full step overshoots.
    slope, shift = line - step / max(np.abs(step).max(), 1)
    return np.array([max(slope, _LEAST_SLOPE), shift])
