"""Expectation maximisation: learn from unlabelled messages through guesses at their classes.

On raw counts it makes a filter worse. The guesses are all but certain from the first round, long
messages and common tokens decide them, and smoothing hands rare tokens to the smaller class. So the
rounds run on a multinomial model without those faults, and only their last guesses reach `fit`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from spamnb.bayes.base import SPAM, Counts, Floats, Options, memberships, probabilities
from spamnb.bayes.sparse import weighted
from spamnb.bayes.weighting import TFIDF
from spamnb.bayes.word_tables import WordTables

# Further rounds drift from the labels towards the mail's topics.
_ROUNDS = 3
# The labelled messages together weigh at least this many times as much as all the guesses.
_LABELLED_WEIGHT = 2
# Scores are scaled to these log-odds for the average guess, so that doubtful ones stay doubtful.
_MEAN_LOG_ODDS = 6.0
# Doubt goes to ham: a few examples cover less of its variety, and losing it costs more.
_SPAM_HANDICAP = 1.0


def fit_with_unlabelled(
    fit: Callable[[Counts, Floats, Options], WordTables],
    counts: Counts,
    labels: ArrayLike,
    unlabelled: Counts,
    options: Options = Options(),
) -> WordTables:
    """`fit` is one of the textbook estimators. Both matrices have the same columns."""
    members = memberships(labels)
    everything = vstack([csr_array(counts), csr_array(unlabelled)], format="csr")
    if everything.shape[0] > len(members):
        members = np.vstack([members, _guesses(_by_rarity(everything), members)])
    return fit(everything, members, options)


def _by_rarity(counts: csr_array) -> csr_array:
    """Presence times IDF, at length 1. A token of one message alone links it to no other."""
    present = csr_array(counts > 0)
    holders = np.bincount(present.indices, minlength=present.shape[1])
    shared = np.flatnonzero(holders > 1)
    return weighted(present[:, shared], TFIDF, np.log((present.shape[0] + 1) / holders[shared]))


def _guesses(values: csr_array, members: Floats) -> Floats:
    """For the rows that follow the labelled ones."""
    labelled, unlabelled = values[: len(members)], values[len(members) :]
    weight = max(1.0, _LABELLED_WEIGHT * unlabelled.shape[0] / len(members))
    known = labelled.T @ members * weight
    overall = _shares(values.sum(axis=0)[:, None])
    guesses = np.zeros((unlabelled.shape[0], members.shape[1]))
    for _ in range(_ROUNDS):
        # Smoothed towards the mail as a whole, which favours no class, whatever their sizes.
        scores = unlabelled @ np.log(_shares(known + unlabelled.T @ guesses) + overall)
        scores *= _MEAN_LOG_ODDS / (np.ptp(scores, axis=1).mean() or 1.0)
        scores[:, SPAM] -= _SPAM_HANDICAP
        guesses = probabilities(scores)
    return guesses


def _shares(totals: Floats) -> Floats:
    shares: Floats = totals / np.maximum(totals.sum(axis=0), np.finfo(float).tiny)
    return shares
