"""The textbook estimators for word counts. Each counts, smooths and takes logarithms."""

import numpy as np
from numpy.typing import ArrayLike

from spamnb.bayes.base import Counts, Floats, Options, log_prior, memberships
from spamnb.bayes.sparse import class_totals
from spamnb.bayes.weighting import COUNTS, PRESENCE, TFIDF
from spamnb.bayes.word_tables import WordTables


def fit_multinomial(counts: Counts, labels: ArrayLike, options: Options = Options()) -> WordTables:
    """P(token | class) = (its count + alpha) / (the count of all tokens + alpha × the vocabulary)."""
    members = memberships(labels)
    weights = _log_shares(class_totals(counts, members, COUNTS), options.alpha)
    return WordTables(weights, log_prior(members, options.prior), COUNTS)


def fit_bernoulli(counts: Counts, labels: ArrayLike, options: Options = Options()) -> WordTables:
    """P(token present | class) = (messages with it + alpha) / (messages + 2 × alpha).

    The bias holds every token's absence, and a token's weight trades that for its presence.
    """
    members = memberships(labels)
    holders = class_totals(counts, members, PRESENCE)
    sizes = members.sum(axis=0)
    total = np.log(sizes + 2 * options.alpha)
    present = np.log(holders + options.alpha) - total
    absent = np.log(np.maximum(sizes - holders, 0) + options.alpha) - total
    bias = log_prior(members, options.prior) + absent.sum(axis=0)
    return WordTables(present - absent, bias, PRESENCE)


def fit_tfidf(counts: Counts, labels: ArrayLike, options: Options = Options()) -> WordTables:
    """Multinomial on (1 + log count) × IDF, with each message scaled to length 1."""
    members = memberships(labels)
    holders = class_totals(counts, np.ones((len(members), 1)), PRESENCE)[:, 0]
    idf = 1 + np.log((1 + len(members)) / (1 + holders))
    weights = _log_shares(class_totals(counts, members, TFIDF, idf), options.alpha)
    return WordTables(weights, log_prior(members, options.prior), TFIDF, idf)


def fit_complement(counts: Counts, labels: ArrayLike, options: Options = Options()) -> WordTables:
    """Rennie et al. (2003): a class scores by how badly all the others fit.

    The method exists to withstand unequal classes, so it takes no prior from the data.
    """
    members = memberships(labels)
    totals = class_totals(counts, members, COUNTS)
    weights = -_log_shares(totals.sum(axis=1, keepdims=True) - totals, options.alpha)
    given = not isinstance(options.prior, str)
    bias = log_prior(members, options.prior) if given else np.zeros(members.shape[1])
    return WordTables(weights, bias, COUNTS)


def _log_shares(totals: Floats, alpha: float) -> Floats:
    smoothed = totals + alpha
    shares: Floats = np.log(smoothed / smoothed.sum(axis=0))
    return shares
