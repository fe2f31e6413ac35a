"""The default estimator: error-weighted counts of the mail whose labels hold up.

1. The mail is counted once with each of three folds last. That fold is first scored by the other
   two, which gives every message a score that owes nothing to its own label.
2. Those scores calibrate the odds, and show which labels the rest of the mail contradicts. A
   misfiled message surprises most and so would count most. It is set aside, and step 1 repeated.
3. The mail is counted once more, from oldest to newest, which shows what errors to expect.

The counts depend on the order, so the weights are the mean over all these orders.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spamnb.bayes.base import SPAM, Counts, Flags, Floats, Labels, Options, class_numbers
from spamnb.bayes.calibration import Calibration
from spamnb.bayes.counting import Messages, Rows, Table, Tally, log_ratios, token_scale
from spamnb.bayes.cuts import FOLDS, folds_of, periods_of
from spamnb.bayes.doubt import judge_labels
from spamnb.bayes.weighting import BALANCED
from spamnb.bayes.word_tables import WordTables

DEFAULT_ALPHA = 0.1
# Little mail is noisier and cheaper, so it is counted in more orders, up to about this many messages.
_MESSAGES_TO_REPEAT, _MOST_REPEATS = 3000, 4
_MOST_ROUNDS = 5
# Counting again is not worth it when fewer doubts than this share of the spam have changed.
_SETTLED_SHARE = 0.01


class Context(NamedTuple):
    """What may be known of each message, beyond its row and its label."""

    vouched: Flags | None = None
    """Its label is never doubted."""
    dates: Floats | None = None
    """Without them, the rows are taken to be in the order of arrival."""
    lengths: Labels | None = None
    """Its number of tokens, where the vocabulary leaves some out."""


_NO_CONTEXT = Context()


class Estimate(NamedTuple):
    tables: WordTables
    calibration: Calibration
    set_aside: Flags
    tested: Flags
    """The messages that have a forecast: all but the oldest and those set aside."""
    forecasts: Floats
    """Their raw scores, from older mail alone."""


def fit_error_weighted(
    counts: Counts, labels: ArrayLike, options: Options = Options(DEFAULT_ALPHA)
) -> WordTables:
    """The scores rank well; `estimate` also gives the line that turns them into log-odds."""
    return estimate(Rows.of(counts), class_numbers(labels), options).tables


def estimate(
    matrix: Rows, labels: Labels, options: Options, context: Context = _NO_CONTEXT
) -> Estimate:
    """Fit and calibrate the default method."""
    is_spam = labels == SPAM
    if is_spam.all() or not is_spam.any():
        raise ValueError("the default method needs both spam and other mail to learn from")
    lengths = np.diff(matrix.starts) if context.lengths is None else context.lengths
    vouched = np.zeros(len(labels), bool) if context.vouched is None else context.vouched
    dates = np.zeros(len(labels)) if context.dates is None else context.dates
    orders = _Orders(Messages(matrix, labels, lengths), dates.argsort(kind="stable"), options.alpha)

    doubted = np.zeros(len(labels), bool)
    for _ in range(_MOST_ROUNDS):
        held_out, errors = orders.each_fold_last(doubted)
        before = doubted
        calibration, doubted = judge_labels(held_out, labels, vouched, options.prior)
        if (doubted != before).sum() <= _SETTLED_SHARE * is_spam.sum():
            break
    tested, forecasts, errors_by_date = orders.oldest_first(doubted)
    tables = orders.mean_tables([*errors, errors_by_date], doubted)
    return Estimate(tables, calibration, doubted, tested, forecasts[tested])


class _Orders:
    """Counts one set of messages in several orders, which are the same on every run."""

    def __init__(self, messages: Messages, arrival: Labels, alpha: float) -> None:
        self._messages, self._arrival, self._alpha = messages, arrival, alpha
        self._folds = folds_of(messages.labels, arrival)
        self._holders_by_fold = [messages.totals(self._folds == fold) for fold in range(FOLDS)]
        self._scores_shape = len(arrival), messages.table_shape[0]

    def each_fold_last(self, doubted: Flags) -> tuple[Floats, list[Floats]]:
        """Each message's scores from the other folds, and the messages' errors in each order."""
        # The same orders in every round, so that doubts change only with what was set aside.
        shuffled = np.random.default_rng(0).permutation
        repeats = min(max(_MESSAGES_TO_REPEAT // len(doubted), 1), _MOST_REPEATS)
        held_out, errors = np.zeros(self._scores_shape), []
        for fold in np.unique(self._folds):
            first, last = np.flatnonzero(self._folds != fold), np.flatnonzero(self._folds == fold)
            scale = self._scale(doubted, without_fold=fold)
            for _ in range(repeats):
                tally = Tally(self._messages, ~doubted, scale, self._alpha)
                tally.count(shuffled(first))
                held_out[last] += tally.scores(last) / repeats
                tally.count(shuffled(last))
                errors.append(tally.errors)
        return held_out, errors

    def oldest_first(self, doubted: Flags) -> tuple[Flags, Floats, Floats]:
        """Which messages were tested, their scores from earlier periods, and the errors."""
        shuffled = np.random.default_rng(0).permutation
        holders = np.zeros(self._messages.table_shape, np.float32)
        tally = Tally(self._messages, ~doubted, token_scale(holders), self._alpha)
        forecasts = np.zeros(self._scores_shape)
        # Cut without the doubted, which could otherwise be all the "ham" of the first period.
        periods = periods_of(self._messages.labels, self._arrival[~doubted[self._arrival]])
        for period in np.unique(periods):
            rows = np.flatnonzero(periods == period)
            if period > 0:
                forecasts[rows] = tally.scores(rows)
            holders += self._messages.totals((periods == period) & ~doubted)
            tally.rescale(token_scale(holders))
            tally.count(shuffled(rows))
        return periods > 0, forecasts, tally.errors

    def mean_tables(self, errors_by_order: list[Floats], doubted: Flags) -> WordTables:
        """Summed afresh from the errors, as the last doubts came after the last count."""
        weights = np.zeros(self._messages.table_shape)
        for errors in errors_by_order:
            weights[1:] += log_ratios(self._messages.totals(errors * ~doubted), self._alpha)
        weights *= self._scale(doubted) / len(errors_by_order)
        return WordTables(weights.T, np.zeros(len(weights)), BALANCED)

    def _scale(self, doubted: Flags, without_fold: int | None = None) -> Table:
        """The tokens' scales, with no say for doubted messages or for the fold that is held out."""
        holders = -self._messages.totals(doubted & (self._folds != without_fold))
        for fold, of_fold in enumerate(self._holders_by_fold):
            if fold != without_fold:
                holders += of_fold
        return token_scale(holders)
