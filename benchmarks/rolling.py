"""The rolling test, which imitates retraining from cron, and its measures."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.corpus import Mail
from benchmarks.filters import Batch, Filter, Score

SLICES = 10


class Scores(NamedTuple):
    ham: list[Score]
    spam: list[Score]


class Measures(NamedTuple):
    """All in per cent."""

    ranking_error: float
    ham_lost: float
    spam_missed: float


def rolling_test(
    mails: Sequence[Mail], filters: Sequence[Filter], folder: Path, as_filed: Sequence[Mail] = ()
) -> list[Scores]:
    """Score each slice but the first with the filters trained on all the slices before it.

    `as_filed` is the same mail with the labels that training gets, if these are not the true ones.
    """
    results = [Scores([], []) for _ in filters]
    cuts = [len(mails) * number // SLICES for number in range(SLICES + 1)]
    for start, end in pairwise(cuts):
        batch = Batch(folder / f"from-{start}", (as_filed or mails)[start:end])
        for spam_filter, scores in zip(filters, results, strict=True):
            if start > 0:
                record(scores, mails[start:end], spam_filter.score(batch))
            if end < len(mails):
                spam_filter.train(batch)
    return results


def record(scores: Scores, mails: Sequence[Mail], given: Sequence[Score]) -> None:
    """Add each message's score under its true label."""
    for mail, score in zip(mails, given, strict=True):
        (scores.spam if mail.label == "spam" else scores.ham).append(score)


def measures(runs: Sequence[Scores]) -> Measures:
    """The mean of each measure over the runs."""
    return Measures(
        100 * fmean(map(_misranked_share, runs)),
        100 * fmean(score.called_spam for run in runs for score in run.ham),
        100 * fmean(not score.called_spam for run in runs for score in run.spam),
    )


def _misranked_share(scores: Scores) -> float:
    """1 - ROC area: the share of ham-spam pairs in the wrong order, a tie counting as half."""
    spam = sorted(score.value for score in scores.spam)
    doubled = sum(bisect_left(spam, h.value) + bisect_right(spam, h.value) for h in scores.ham)
    return doubled / (2 * len(spam) * len(scores.ham))
