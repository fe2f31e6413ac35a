"""The accuracy benchmark's tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from benchmarks.report import print_table
from benchmarks.rolling import Scores, measures
from benchmarks.year import QUARTERS, Delivery

# By corpus: for each run, spamnb's scores and bogofilter's.
Runs = Mapping[str, Sequence[Sequence[Scores]]]

_CALIBRATION_EDGES = (-math.inf, -7, -5, -3, -1, 1, 2, 3, 4, 5, 7, math.inf)


def print_errors(title: str, runs: Runs) -> None:
    ours = {name: measures([run[0] for run in runs[name]]) for name in runs}
    theirs = {name: measures([run[1] for run in runs[name]]) for name in runs}
    ratios = {name: _ratio(ours[name].ranking_error, theirs[name].ranking_error) for name in runs}
    rows = [[name, *map(_pair, ours[name], theirs[name]), f"{ratios[name]:.3f}"] for name in runs]
    every_run = [run for corpus in runs.values() for run in corpus]
    lost = [
        100 * fmean(score.called_spam for scores in side for score in scores.ham)
        for side in zip(*every_run, strict=True)
    ]
    missed = [fmean(each.spam_missed for each in side.values()) for side in (ours, theirs)]
    mean_ratio = math.prod(ratios.values()) ** (1 / len(ratios))
    print_table(
        f"{title} (spamnb / bogofilter)",
        ["corpus", "(1-ROCA)%", "ham lost %", "spam missed %", "(1-ROCA) ratio"],
        [*rows, ["all", "", _pair(*lost), _pair(*missed), f"{mean_ratio:.3f}"]],
    )
    print(
        "\nOver all, ham lost is pooled, spam missed is the mean, and the ratio the geometric mean."
    )


def print_calibration(runs: Runs) -> None:
    print_table(
        "Calibration of spamnb, all corpora pooled",
        ["log-odds", "messages", "spam predicted", "spam observed"],
        _calibration_rows([run[0] for corpus in runs.values() for run in corpus]),
    )


def print_year(title: str, by_filter: Sequence[Sequence[Delivery]]) -> None:
    rows = []
    for quarter in range(QUARTERS):
        row = [str(quarter + 1)]
        for is_spam in (False, True):
            verdicts = [
                [each.called_spam for each in side if each[:2] == (quarter, is_spam)]
                for side in by_filter
            ]
            mistakes = " / ".join(str(side.count(not is_spam)) for side in verdicts)
            row += [str(len(verdicts[0])), mistakes]
        rows.append(row)
    print_table(
        f"{title} (spamnb / bogofilter)", ["quarter", "ham", "lost", "spam", "missed"], rows
    )


def _calibration_rows(runs: Sequence[Scores]) -> Iterator[list[str]]:
    for low, high in pairwise(_CALIBRATION_EDGES):
        ham = [score.value for run in runs for score in run.ham if low <= score.value < high]
        spam = [score.value for run in runs for score in run.spam if low <= score.value < high]
        if both := ham + spam:
            # The logistic function, in a form that cannot overflow.
            predicted = fmean((1 + math.tanh(value / 2)) / 2 for value in both)
            shares = f"{predicted:.2%}", f"{len(spam) / len(both):.2%}"
            yield [f"{low:+} to {high:+}", f"{len(both):,}", *shares]


def _pair(ours: float, theirs: float) -> str:
    return f"{ours:.3f} / {theirs:.3f}"


def _ratio(*pair: float) -> float:
    ours, theirs = pair
    if ours == theirs:
        return 1.0
    return ours / theirs if theirs else math.inf
