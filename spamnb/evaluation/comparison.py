"""The effect of smoothing and of more mail, each as (1-ROCA)% on one held-out part."""

from typing import NamedTuple

import numpy as np

from spamnb.bayes.base import Labels
from spamnb.evaluation.dataset import Dataset
from spamnb.evaluation.logistic import logistic_log_odds, unit_presence
from spamnb.evaluation.metrics import ranking_error
from spamnb.evaluation.splits import Split
from spamnb.evaluation.trials import Trial, run_trials
from spamnb.parallel.workers import Workers
from spamnb.scoring.verdict import SPAM
from spamnb.training.methods import DEFAULT_METHOD, METHODS
from spamnb.training.settings import Settings

LOGISTIC = "logistic regression"
_ALPHAS = (0.001, 0.01, 0.1, 1.0, 10.0)
_SMOOTHED_METHODS = tuple(name for name, method in METHODS.items() if method.smoothed)
_SMALLEST_TRAINING, _CURVE_POINTS = 20, 6


class Curves(NamedTuple):
    at: list[float]
    """The alphas, or the numbers of messages learned."""
    one_minus_roca_percent: dict[str, list[float]]
    """By method, a figure for each of `at`."""


def alpha_sweep(data: Dataset, holdout: Split, settings: Settings, workers: Workers) -> Curves:
    methods = [settings.changed({"method": method}) for method in _SMOOTHED_METHODS]
    trials = [Trial(holdout, [each._replace(alpha=alpha) for each in methods]) for alpha in _ALPHAS]
    return Curves(list(_ALPHAS), _ranking_errors(data, trials, workers))


def learning_curve(data: Dataset, holdout: Split, settings: Settings, workers: Workers) -> Curves:
    methods = dict.fromkeys([settings.method, DEFAULT_METHOD, "multinomial"])
    variants = [settings.changed({"method": method}) for method in methods]
    rows, test = _evenly_mixed(data, holdout.training), holdout.test
    steps = np.geomspace(min(_SMALLEST_TRAINING, len(rows)), len(rows), _CURVE_POINTS)
    sizes = sorted({round(step) for step in steps.tolist()})
    parts = [np.sort(rows[:size]) for size in sizes]
    errors = _ranking_errors(data, [Trial(Split(part, test), variants) for part in parts], workers)
    features, is_spam = unit_presence(data.matrix.counts), data.labels == SPAM
    errors[LOGISTIC] = [
        ranking_error(
            is_spam[test], logistic_log_odds(features[part], is_spam[part], features[test])
        )
        for part in parts
    ]
    return Curves(sizes, errors)


def _ranking_errors(data: Dataset, trials: list[Trial], workers: Workers) -> dict[str, list[float]]:
    by_variant = zip(*run_trials(data, trials, workers), strict=True)
    return {
        settings.method: [ranking_error(scored.is_spam, scored.log_odds) for scored in results]
        for settings, results in zip(trials[0].variants, by_variant, strict=True)
    }


def _evenly_mixed(data: Dataset, rows: Labels) -> Labels:
    """An order in which every beginning has all the classes, in their proportions."""
    places = np.zeros(len(rows))
    for name in data.classes:
        members = data.labels[rows] == name
        places[members] = np.linspace(0, 1, members.sum(), endpoint=False)
    return rows[np.argsort(places, kind="stable")]
