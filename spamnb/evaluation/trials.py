"""Train and score by the same code as `train` and `classify`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from spamnb.bayes.base import Floats, Labels
from spamnb.evaluation.dataset import Dataset, Flags, Names
from spamnb.evaluation.splits import Split
from spamnb.features.matrix import build_matrix
from spamnb.parallel.workers import Workers
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.tables import Tables
from spamnb.scoring.verdict import SPAM
from spamnb.training.fitting import Fit, fit
from spamnb.training.methods import DEFAULT_METHOD
from spamnb.training.settings import Settings

# In messages. Past this, a fit in each worker takes too much memory.
_WORTH_WORKERS = range(500, 10_000)


class Trial(NamedTuple):
    split: Split
    variants: Sequence[Settings]


class Scored(NamedTuple):
    """An entry for each tested message."""

    rows: Labels
    labels: Names
    verdicts: Names
    log_odds: Floats

    @property
    def is_spam(self) -> Flags:
        flags: Flags = self.labels == SPAM
        return flags

    def without(self, left_out: Flags) -> "Scored":
        """`left_out` has a flag for each row of the dataset."""
        return Scored._make(column[~left_out[self.rows]] for column in self)


def run_trials(data: Dataset, trials: Sequence[Trial], workers: Workers) -> list[list[Scored]]:
    """By trial, then by variant."""
    local = Workers(workers.jobs if len(data.bags) in _WORTH_WORKERS else 1)
    return list(local.map(partial(_run, data), trials))


def pooled_scores(
    data: Dataset, splits: Sequence[Split], variants: Sequence[Settings], workers: Workers
) -> list[Scored]:
    """For each variant, its scores over all the splits."""
    by_split = run_trials(data, [Trial(split, variants) for split in splits], workers)
    return [
        Scored._make(map(np.concatenate, zip(*parts, strict=True)))
        for parts in zip(*by_split, strict=True)
    ]


def fits(data: Dataset, rows: Labels, variants: Sequence[Settings]) -> Iterator[Fit]:
    """On these rows, under each of the settings."""
    counted = any(settings.method != DEFAULT_METHOD for settings in variants)
    matrix = build_matrix(data.keyed.picked(rows), counted=counted)
    labels, vouched, dates = (
        each[rows].tolist() for each in (data.labels, data.vouched, data.dates)
    )
    return (fit(matrix, labels, settings, vouched, dates) for settings in variants)


def set_aside(data: Dataset, settings: Settings) -> Flags:
    """For each row, whether `train` on all the mail would doubt its label."""
    if settings.method != DEFAULT_METHOD:
        return np.zeros(len(data.bags), bool)
    (fitted,) = fits(data, np.arange(len(data.bags)), [settings])
    return fitted.set_aside


def _run(data: Dataset, trial: Trial) -> list[Scored]:
    training, test = trial.split
    results = []
    for fitted in fits(data, training, trial.variants):
        scorer = Scorer(Tables.from_bytes(fitted.encoded()))
        verdicts = [scorer.score_bag(data.bags[row]) for row in test]
        results.append(
            Scored(
                test,
                data.labels[test],
                np.array([verdict.label for verdict in verdicts], np.str_),
                np.array([verdict.log_odds for verdict in verdicts]),
            )
        )
    return results
