"""The accuracy benchmark's tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from benchmarks.padding import PADDINGS, TRAINING_SHARE, WORDS
from benchmarks.report import outcome, print_table
from benchmarks.rolling import Scores, measures

# By corpus: for each run, spamnb's scores and bogofilter's.
Runs = Mapping[str, Sequence[Sequence[Scores]]]

_CALIBRATION_EDGES = (-math.inf, -7, -5, -3, -1, 1, 3, 5, 7, math.inf)


def print_rolling(title: str, runs: Runs) -> None:
    ours = {name: measures([run[0] for run in runs[name]]) for name in runs}
    theirs = {name: measures([run[1] for run in runs[name]]) for name in runs}
    ratios = {name: _ratio(ours[name].ranking_error, theirs[name].ranking_error) for name in runs}
    print_table(
        f"Rolling test, {title} (spamnb / bogofilter)",
        ["corpus", "(1-ROCA)%", "ham lost %", "spam missed %", "(1-ROCA) ratio"],
        (
            [
                name,
                *(f"{a:.3f} / {b:.3f}" for a, b in zip(ours[name], theirs[name], strict=True)),
                f"{ratios[name]:.2f}",
            ]
            for name in runs
        ),
    )
    worst = max(ratios, key=ratios.__getitem__)
    mean_ratio = math.prod(ratios.values()) ** (1 / len(ratios))
    ham = [score for corpus in runs.values() for run in corpus for score in run[0].ham]
    missed = [fmean(each.spam_missed for each in side.values()) for side in (ours, theirs)]
    targets = [
        ("(1-ROCA) ratio, geometric mean", mean_ratio, 0.25),
        (f"(1-ROCA) ratio on the worst corpus ({worst})", ratios[worst], 0.75),
        ("ham lost %, all corpora pooled", 100 * fmean(score.called_spam for score in ham), 0.3),
        (f"ratio of mean spam missed ({missed[0]:.1f}% / {missed[1]:.1f}%)", _ratio(*missed), 0.5),
    ]
    print_table(
        f"Targets, {title}",
        ["measure", "spamnb", "target", "result"],
        (
            [name, f"{got:.3f}", f"at most {most}", outcome(got <= most)]
            for name, got, most in targets
        ),
    )


def print_calibration(runs: Runs) -> None:
    print_table(
        "Calibration of spamnb, all corpora pooled",
        ["log-odds", "messages", "spam predicted", "spam observed"],
        _calibration_rows([run[0] for corpus in runs.values() for run in corpus]),
    )


def print_padding(counts: Mapping[str, Sequence[Sequence[int]]]) -> None:
    sides = zip(*counts.values(), strict=True)
    pooled = [[sum(column) for column in zip(*side, strict=True)] for side in sides]
    print_table(
        f"Caught spam that escapes when padded with {WORDS:,} words (spamnb / bogofilter)",
        ["corpus", "caught unpadded", *PADDINGS],
        (
            [name, *map(" / ".join, zip(*map(_escape_rates, both), strict=True))]
            for name, both in [*counts.items(), ("all pooled", pooled)]
        ),
    )
    print(
        f"\nTrained on the first {TRAINING_SHARE:.0%}; the words come from that ham. Hidden words "
        "open the HTML body, and spam without HTML is first turned into HTML."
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


def _escape_rates(counts: Sequence[int]) -> list[str]:
    caught, *escaped = counts
    return [str(caught), *(f"{count / caught:.1%}" if caught else "-" for count in escaped)]


def _ratio(*pair: float) -> float:
    ours, theirs = pair
    if ours == theirs:
        return 1.0
    return ours / theirs if theirs else math.inf
