"""Ways to cut labelled mail, so that one part can be scored by what another part teaches."""

import numpy as np

from spamnb.bayes.base import SPAM, Labels

FOLDS = 3
_PERIODS = 5


def folds_of(labels: Labels, arrival: Labels) -> Labels:
    """Each row's fold. Each class is dealt out in the order of `arrival`, like cards.

    Every fold thus has some of each sender and season. Otherwise one month's newsletters, held out
    together, would look like nothing but that month's spam.
    """
    folds = np.zeros(len(labels), np.intp)
    folds[arrival[labels[arrival].argsort(kind="stable")]] = np.arange(len(labels)) % FOLDS
    return folds


def periods_of(labels: Labels, arrival: Labels) -> Labels:
    """Each row's period, from 0. `arrival` lists the rows from the oldest to the newest.

    Periods have equal amounts of spam, so years of ham from before Junk's oldest are all in the first.
    So is any row that `arrival` leaves out.
    """
    is_spam = labels[arrival] == SPAM
    spam_before = is_spam.cumsum() - is_spam
    periods = np.minimum(spam_before * _PERIODS // max(is_spam.sum(), 1), _PERIODS - 1)
    of_ham = periods[~is_spam]
    half_a_period = min(len(of_ham), is_spam.sum()) / _PERIODS / 2
    if min((of_ham == 0).sum(), (of_ham > 0).sum()) < half_a_period:
        # The classes hardly overlap in time, so ham is cut by itself.
        periods[~is_spam] = np.arange(len(of_ham)) * _PERIODS // len(of_ham)
    by_row = np.zeros(len(labels), np.intp)
    by_row[arrival] = periods
    return by_row
