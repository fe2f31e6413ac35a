"""The default estimator: error-weighted counts of the mail whose labels hold up.

The mail is cut into thirds, and counted once with each third last. That third is first scored by
the other two, which gives every message a score that owes nothing to its own label. Those scores
calibrate the odds, and show which labels the rest of the mail contradicts. A misfiled message
surprises most and so would count most: it is set aside, and the mail is counted again without it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spamnb.bayes.base import SPAM, Flags, Floats, Labels, Options, class_numbers
from spamnb.bayes.calibration import Calibration
from spamnb.bayes.counting import Counter, Table, token_scale
from spamnb.bayes.doubt import judge_labels
from spamnb.bayes.weighting import BALANCED
from spamnb.bayes.word_tables import Counts, WordTables, without_zeros

DEFAULT_ALPHA = 0.1
_FOLDS = 3
# Little mail is noisier and cheaper, so it is counted in more orders, up to about this many messages.
_MESSAGES_TO_REPEAT, _MOST_REPEATS = 3000, 4
_MOST_ROUNDS = 3
# Counting again is not worth it when fewer doubts than this share of the spam have changed.
_SETTLED_SHARE = 0.01


class Evidence(NamedTuple):
    """What may be known of each message, beyond its row and its label."""

    vouched: Flags | None = None
    """Its label is never doubted."""
    dates: Floats | None = None
    """Without them, the rows are taken to be in the order of arrival."""
    lengths: Labels | None = None
    """Its number of tokens, where the vocabulary leaves some out."""


class Estimate(NamedTuple):
    tables: WordTables
    calibration: Calibration
    held_out: Floats
    """Each message's raw scores, from the two thirds of the mail that it is not in."""
    set_aside: Flags


def fit_error_weighted(
    counts: Counts, labels: ArrayLike, options: Options = Options(DEFAULT_ALPHA)
) -> WordTables:
    """The scores rank well; `estimate` also gives the line that turns them into log-odds."""
    return estimate(counts, class_numbers(labels), options).tables


def estimate(
    counts: Counts, labels: Labels, options: Options, evidence: Evidence = Evidence()
) -> Estimate:
    """Fit and calibrate the default method. There must be both spam and other mail."""
    matrix = without_zeros(counts)
    lengths = np.diff(matrix.indptr) if evidence.lengths is None else evidence.lengths
    vouched = np.zeros(len(labels), bool) if evidence.vouched is None else evidence.vouched
    counter, folds = Counter(matrix, labels, lengths, options.alpha), _folds(labels, evidence.dates)

    def holders(chosen: Flags) -> Table:
        return counter.totals(chosen.astype(float)).astype(np.float32)

    holders_by_fold = [holders(folds == fold) for fold in range(_FOLDS)]
    doubted = np.zeros(len(labels), bool)
    for _ in range(_MOST_ROUNDS):
        trusted = [
            everyone - holders(doubted & (folds == fold))
            for fold, everyone in enumerate(holders_by_fold)
        ]
        held_out, errors = _count_in_many_orders(counter, folds, trusted, ~doubted)
        before, (calibration, doubted) = (
            doubted,
            judge_labels(held_out, labels, vouched, options.prior),
        )
        if (doubted != before).sum() <= _SETTLED_SHARE * (labels == SPAM).sum():
            break

    log_counts = sum(np.log1p(counter.totals(each * ~doubted) / options.alpha) for each in errors)
    scale = token_scale(sum(holders_by_fold, -holders(doubted)))
    weights = (log_counts * scale / len(errors)).T
    tables = WordTables(weights, np.zeros(weights.shape[1]), BALANCED)
    return Estimate(tables, calibration, held_out, doubted)


def _folds(labels: Labels, dates: Floats | None) -> Labels:
    """Each row's third of its class, by date.

    A campaign's near copies arrive together. Dealt at random, they would give each other away, and
    promise an accuracy that tomorrow's spam will not bear out.
    """
    order = np.arange(len(labels)) if dates is None else np.argsort(dates, kind="stable")
    folds = np.zeros(len(labels), np.intp)
    for label in np.unique(labels):
        rows = order[labels[order] == label]
        folds[rows] = np.arange(len(rows)) * _FOLDS // len(rows)
    return folds


def _count_in_many_orders(
    counter: Counter, folds: Labels, holders_by_fold: list[Table], trusted: Flags
) -> tuple[Floats, list[Floats]]:
    """The mean held-out scores, and each order's errors. The orders are the same on every run."""
    shuffled = np.random.default_rng(0).permutation
    repeats = min(max(_MESSAGES_TO_REPEAT // len(folds), 1), _MOST_REPEATS)
    held_out, errors = np.zeros((len(folds), len(holders_by_fold[0]))), []
    for fold in np.unique(folds):
        # The last third has no say in the scale either.
        scale = token_scale(sum(holders_by_fold, -holders_by_fold[fold]))
        for _ in range(repeats):
            first, last = (
                shuffled(np.flatnonzero(side)) for side in (folds != fold, folds == fold)
            )
            counted = counter.one_pass(first, last, scale, trusted)
            held_out[last] += counted.held_out / repeats
            errors.append(counted.errors)
    return held_out, errors
