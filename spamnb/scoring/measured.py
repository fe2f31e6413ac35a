"""Store and score the methods that read a message's measurements instead of its tokens."""

import json
from collections.abc import Iterable
from dataclasses import asdict

import numpy as np

from spamnb.bayes.base import Floats
from spamnb.bayes.measured import CategoricalTables, GaussianTables, KernelTables, MeasuredTables
from spamnb.features.measurements import AMOUNTS, NAMES, Measurements, binned
from spamnb.scoring.facts import Facts

_TABLES = {"gaussian": GaussianTables, "kernel": KernelTables, "categorical": CategoricalTables}


def measured_features(method: str, rows: Iterable[Measurements]) -> Floats:
    """Bins for the categorical method. The others take logarithms, as amounts have long tails."""
    if method == "categorical":
        return np.array([binned(row) for row in rows], np.float64)
    return np.log1p(np.array([row[: len(AMOUNTS)] for row in rows], np.float64))


def measured_fact(tables: MeasuredTables) -> str:
    return json.dumps({name: array.tolist() for name, array in asdict(tables).items()})


class MeasuredScorer:
    def __init__(self, facts: Facts) -> None:
        self._method, self._slope = facts.method, facts.slope
        arrays = {name: np.array(value) for name, value in json.loads(facts.measured).items()}
        self._tables: MeasuredTables = _TABLES[self._method](**arrays)
        self._bias = np.array([0, *facts.bias], np.float64)

    def scores(self, measurements: Measurements) -> list[float]:
        scores: list[float] = (self._by_feature(measurements).sum(axis=0) + self._bias).tolist()
        return scores

    def evidence(self, measurements: Measurements, rival: int) -> dict[str, float]:
        """Each measurement's share of the log-odds of spam against one other class."""
        rows = zip(NAMES, measurements, self._by_feature(measurements).tolist(), strict=False)
        return {f"{name}={int(value)}": row[1] - row[rival] for name, value, row in rows}

    def _by_feature(self, measurements: Measurements) -> Floats:
        scores = self._tables.feature_scores(measured_features(self._method, [measurements]))[0]
        relative: Floats = (scores - scores[:, :1]) * self._slope
        return relative
