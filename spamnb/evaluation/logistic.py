"""Logistic regression: the discriminative reference for the learning curve."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from spamnb.bayes.base import Floats
from spamnb.evaluation.dataset import Flags

INVERSE_PENALTY = 100.0


def unit_presence(counts: csr_array) -> csr_array:
    """Which tokens each message has, scaled to length 1."""
    lengths = np.diff(counts.indptr)
    values = np.repeat(lengths, lengths) ** -0.5
    return csr_array((values, counts.indices, counts.indptr), counts.shape)


def logistic_log_odds(training: csr_array, is_spam: Flags, test: csr_array) -> Floats:
    """With an L2 penalty on the weights and none on the intercept."""
    seen = np.unique(training.indices)
    training, test = training[:, seen], test[:, seen]

    def loss_and_gradient(line: Floats) -> tuple[float, Floats]:
        weights = line[:-1]
        odds = training @ weights + line[-1]
        errors = expit(odds) - is_spam
        loss = (np.logaddexp(0, odds) - is_spam * odds).sum()
        gradient = np.append(training.T @ errors + weights / INVERSE_PENALTY, errors.sum())
        return float(loss + weights @ weights / (2 * INVERSE_PENALTY)), gradient

    line = minimize(loss_and_gradient, np.zeros(len(seen) + 1), method="L-BFGS-B", jac=True).x
    log_odds: Floats = test @ line[:-1] + line[-1]
    return log_odds
