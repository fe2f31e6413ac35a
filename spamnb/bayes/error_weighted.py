"""The default estimator: naive Bayes counts in which a message weighs as much as it surprised.

Plain counting lets a thousand easy messages drown the few near the border, and counts correlated
tokens as independent evidence. Here each message is scored before it is counted, and counts with
the probability that went to wrong classes (discriminative frequency estimation).
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from spamnb.bayes.base import Floats, Labels, Options, memberships, probabilities
from spamnb.bayes.weighting import PRESENCE, SCALED, length_factor
from spamnb.bayes.word_tables import Counts, WordTables, class_totals

DEFAULT_ALPHA = 0.1
_FOLDS = 3
_NEGLIGIBLE_ERROR = 0.03
_UNSEEN_SCALE = 1.0


def fit_error_weighted(
    counts: Counts, labels: ArrayLike, options: Options = Options(DEFAULT_ALPHA)
) -> WordTables:
    """The scores rank well; `calibration` turns them into log-odds, and brings in the prior."""
    return fit_with_held_out(counts, np.asarray(labels), options)[0]


def fit_with_held_out(
    counts: Counts, labels: Labels, options: Options, lengths: Labels | None = None
) -> tuple[WordTables, Floats]:
    """The tables, and each message's scores from before it was counted.

    The counts depend on the order of the messages, so those of several orders are averaged.
    `lengths` are the messages' numbers of tokens, where the vocabulary leaves some out.
    """
    matrix, members = csr_array(counts), memberships(labels)
    factors = length_factor(np.diff(matrix.indptr) if lengths is None else lengths)
    holders = class_totals(matrix, members, PRESENCE)
    random = np.random.default_rng(0)
    rounds = min(max(3000 // len(labels), 1), 4)  # little mail is noisier, and cheaper to recount
    log_counts, held_out = np.zeros(holders.shape), np.zeros(members.shape)
    for _ in range(rounds):
        for last in np.array_split(random.permutation(len(labels)), _FOLDS):
            first = np.setdiff1d(np.arange(len(labels)), last)
            # The last third has no say in the scale, so its scores owe nothing to its labels.
            scale = _token_scale(holders - class_totals(matrix[last], members[last], PRESENCE))
            order = np.concatenate([random.permutation(first), last])
            counted, scores = _count(matrix, members, factors, order, scale, options.alpha)
            log_counts += counted
            held_out[last] += scores[last] / rounds
    weights = log_counts * (_token_scale(holders) / (rounds * _FOLDS))[:, None]
    return WordTables(weights, np.zeros(members.shape[1]), SCALED), held_out


def _token_scale(holders: Floats) -> Floats:
    """The root of each token's plain naive Bayes log-ratio, which quiets tokens common to all."""
    by_class = np.ascontiguousarray(holders.T)
    sizes = by_class.sum(axis=1, keepdims=True) + 1
    rates = by_class * (sizes.sum() / sizes) + len(sizes)
    scale = np.sqrt(np.log(rates.max(axis=0) / rates.min(axis=0)))
    return np.where(by_class.any(axis=0), scale, _UNSEEN_SCALE)


def _count(
    matrix: csr_array, members: Floats, factors: Floats, order: Labels, scale: Floats, alpha: float
) -> tuple[Floats, Floats]:
    """One pass, a small batch at a time. Gives log(count / alpha), and the scores on the way."""
    classes = members.shape[1]
    counts = np.ones(matrix.shape[1] * classes)  # in units of alpha
    weights = np.zeros((matrix.shape[1], classes))
    scores = np.zeros(members.shape)
    start = 0
    while start < len(order):
        # Early messages change the counts most, so batches start small.
        rows = order[start : start + min(4 + start // 24, 256)]
        start += len(rows)
        batch = matrix[rows]
        batch.data = np.ones(batch.nnz)
        scores[rows] = (batch @ weights) * factors[rows, None]
        truth = members[rows]
        errors = 1 - (probabilities(scores[rows]) * truth).sum(axis=1)
        lengths = np.diff(batch.indptr)
        surprising = errors > _NEGLIGIBLE_ERROR
        tokens = batch.indices[np.repeat(surprising, lengths)]
        lengths = lengths[surprising]
        cells = tokens.astype(np.intp) * classes + np.repeat(
            truth[surprising].argmax(axis=1), lengths
        )
        np.add.at(counts, cells, np.repeat(errors[surprising] / alpha, lengths))
        weights.ravel()[cells] = np.log(counts[cells]) * scale[tokens]
    return np.log(counts).reshape(-1, classes), scores
