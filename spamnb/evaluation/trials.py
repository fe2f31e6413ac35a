"""Train and score by the same code as `train` and `classify`."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from spamnb.bayes.base import Floats, Labels
from spamnb.evaluation.dataset import Dataset, Flags, Names
from spamnb.evaluation.splits import Split
from spamnb.parallel.workers import Workers
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.tables import Tables
from spamnb.scoring.verdict import SPAM
from spamnb.training.fitting import Fit, fit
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


def fitted(data: Dataset, rows: Labels, settings: Settings) -> Fit:
    labels, dates = data.labels[rows].tolist(), data.dates[rows].tolist()
    return fit(data.matrix.rows(rows), labels, settings, data.vouched[rows].tolist(), dates)


def _run(data: Dataset, trial: Trial) -> list[Scored]:
    training, test = trial.split
    results = []
    for settings in trial.variants:
        scorer = Scorer(Tables.from_bytes(fitted(data, training, settings).encoded()))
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
