"""Expectation maximisation: learn from unlabelled messages through guesses at their classes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from spamnb.bayes.base import Floats, Options, memberships, probabilities
from spamnb.bayes.word_tables import Counts, WordTables

_ROUNDS = 10


def fit_with_unlabelled(
    fit: Callable[[Counts, Floats, Options], WordTables],
    counts: Counts,
    labels: ArrayLike,
    unlabelled: Counts,
    options: Options = Options(),
) -> WordTables:
    """`fit` is one of the textbook estimators. Both matrices have the same columns."""
    members = memberships(labels)
    tables = fit(counts, members, options).knowing_only(counts)
    everything = vstack([csr_array(counts), csr_array(unlabelled)], format="csr")
    for _ in range(_ROUNDS):
        guesses = probabilities(tables.log_scores(unlabelled))
        tables = fit(everything, np.vstack([members, guesses]), options)
    return tables
