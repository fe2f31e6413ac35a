"""Which messages train and which are tested. No text is ever on both sides of a split."""

from typing import NamedTuple

import numpy as np

from spamnb.bayes.base import Labels
from spamnb.errors import UsageError
from spamnb.evaluation.dataset import Dataset, Flags
from spamnb.model.verdict import HAM, SPAM

SLICES = 10
DEFAULT_FOLDS = 10
# With fewer of a class, the rolling test mostly measures models that have barely begun.
_ENOUGH_TO_ROLL = 100
_HELD_OUT_SHARE = 0.3


class Split(NamedTuple):
    training: Labels
    test: Labels


class Design(NamedTuple):
    order: str
    """date, name or folds."""
    splits: list[Split]
    holdout: Split
    """One split of the same kind, for comparisons that need many fits."""
    notes: list[str]

    @property
    def description(self) -> str:
        if self.order == "folds":
            return f"stratified {len(self.splits)}-fold cross-validation"
        return f"the rolling test in {self.order} order"


def design(data: Dataset, order: str | None = None, folds: int | None = None) -> Design:
    """With no `order`, the rolling test by date if the mail allows it."""
    if folds and order not in (None, "folds"):
        raise UsageError(f"--folds does not go with --order {order}; leave one out")
    sizes, notes = data.class_sizes(), []
    if folds or (order is None and min(sizes[HAM], sizes[SPAM]) < _ENOUGH_TO_ROLL):
        order = "folds"
    elif order in (None, "date"):
        order, undated = "date", int(np.isinf(data.dates).sum())
        if 2 * undated > len(data.dates):
            order = "folds"
            notes.append("most of the mail has no date, so it was cut into folds")
        elif undated:
            notes.append(f"{undated} of the messages have no date, and count as the oldest")
    if order == "folds":
        dealt = _dealt(data, folds or DEFAULT_FOLDS)
        splits = [_split(data, dealt != fold, dealt == fold) for fold in np.unique(dealt)]
        kept = _dealt(data, SLICES) >= SLICES * _HELD_OUT_SHARE
        return Design(order, splits, _split(data, kept, ~kept), notes)

    rows = data.in_date_order() if order == "date" else data.in_name_order()
    slices = _sliced(len(rows), [rows])
    if _classes_lie_apart(data, slices):
        slices = _sliced(len(rows), [rows[data.labels[rows] == name] for name in data.classes])
        notes.append(f"ham and spam hardly overlap in {order} order, so each was cut by itself")
    splits = [_split(data, slices < number, slices == number) for number in range(1, SLICES)]
    if copies := int((slices > 0).sum()) - sum(len(split.test) for split in splits):
        notes.append(f"{copies} of the messages repeat a text already learned, and were not scored")
    kept = slices < SLICES * (1 - _HELD_OUT_SHARE)
    splits = [split for split in splits if len(split.training) and len(split.test)]
    return Design(order, splits, _split(data, kept, ~kept), notes)


def _split(data: Dataset, training: Flags, test: Flags) -> Split:
    unseen = ~np.isin(data.groups, data.groups[training])
    return Split(np.flatnonzero(training), np.flatnonzero(test & unseen))


def _sliced(size: int, sequences: list[Labels]) -> Labels:
    """Each row's slice, when each sequence of rows is cut into equal parts."""
    slices = np.zeros(size, np.intp)
    for rows in sequences:
        for number in range(SLICES):
            slices[rows[len(rows) * number // SLICES :]] = number
    return slices


def _classes_lie_apart(data: Dataset, slices: Labels) -> bool:
    """Whether most of a class comes before the other begins, as when Junk empties itself."""
    by_class = [slices[data.labels == name] for name in (HAM, SPAM)]
    both_begun = max(each.min() for each in by_class)
    return any((each > both_begun).mean() < 0.5 for each in by_class)


def _dealt(data: Dataset, folds: int) -> Labels:
    """Each row's fold. A text goes, with its copies, to the fold that has least of its class."""
    _, first_rows, sizes = np.unique(data.groups, return_index=True, return_counts=True)
    folds = min(folds, len(sizes))
    held = {name: np.zeros(folds, np.intp) for name in data.classes}
    fold_of = np.zeros(len(sizes), np.intp)
    # Rows are in the order of their digests, which is as good as a shuffle and repeatable.
    for group in np.argsort(-sizes, kind="stable"):
        of_class = held[data.labels[first_rows[group]]]
        fold_of[group] = of_class.argmin()
        of_class[fold_of[group]] += sizes[group]
    return fold_of[data.groups]
