"""Which messages train and which are tested. No text is ever on both sides of a split."""

from typing import NamedTuple

import numpy as np

from spamnb.bayes.base import Labels
from spamnb.errors import BadInputError
from spamnb.evaluation.dataset import Dataset, Flags
from spamnb.scoring.verdict import HAM, SPAM

SLICES = 10
DEFAULT_FOLDS = 10
# With fewer of a class, the rolling test mostly measures models that have barely begun.
_ENOUGH_TO_ROLL = 100
_HELD_OUT_SLICES = 3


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


def design(data: Dataset, order: str | None, folds: int | None, min_messages: int) -> Design:
    """With no `order`, the rolling test by date if the mail allows it."""
    notes: list[str] = []
    order = "folds" if folds else _possible_order(data, order, notes)
    if order == "folds":
        dealt = _dealt(data, folds or DEFAULT_FOLDS)
        splits = [_split(data, dealt != fold, dealt == fold) for fold in np.unique(dealt)]
        slices = _dealt(data, SLICES)
    else:
        slices = _rolled(data, order, min_messages, notes)
        splits = [_split(data, slices < number, slices == number) for number in range(1, SLICES)]
        if copies := int((slices > 0).sum()) - _tested(splits):
            notes.append(f"{copies} left unscored, as the text was already learned")
    usable = [
        split
        for split in splits
        if len(split.test) and data.holds_both(split.training, min_messages)
    ]
    if not usable or not data.holds_both(np.concatenate([split.test for split in usable])):
        raise BadInputError(
            f"there are too few different texts to learn {min_messages} each of ham and spam and "
            "test on the rest; add mail, or lower --min-messages"
        )
    if early := _tested(splits) - _tested(usable):
        notes.append(f"{early} left unscored, as too little ham or spam had been learned")
    kept = slices < SLICES - _HELD_OUT_SLICES
    return Design(order, usable, _split(data, kept, ~kept), notes)


def _possible_order(data: Dataset, order: str | None, notes: list[str]) -> str:
    if order is None and not data.holds_both(np.arange(len(data.bags)), _ENOUGH_TO_ROLL):
        return "folds"
    if order and order != "date":
        return order
    undated = int(np.isinf(data.dates).sum())
    if 2 * undated > len(data.dates):
        notes.append("most of the mail has no date, so it was cut into folds")
        return "folds"
    if undated:
        notes.append(f"{undated} with no date taken as the oldest")
    return "date"


def _rolled(data: Dataset, order: str, min_messages: int, notes: list[str]) -> Labels:
    """Each row's slice. The classes are cut apart if most of one precedes the other's start."""
    rows = data.in_date_order() if order == "date" else data.in_name_order()
    slices = _sliced(len(rows), [rows])
    by_class = [np.sort(slices[data.labels == name]) for name in (HAM, SPAM)]
    begun = max(each[min(min_messages - 1, len(each) // SLICES)] for each in by_class)
    if all((each > begun).mean() >= 0.5 for each in by_class):
        return slices
    notes.append(f"ham and spam hardly overlap in {order} order, so each was cut by itself")
    return _sliced(len(rows), [rows[data.labels[rows] == name] for name in data.classes])


def _tested(splits: list[Split]) -> int:
    return sum(len(split.test) for split in splits)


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
