"""A corpus, tokenised once and laid out for many fits."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from spamnb.bayes.base import Floats, Labels
from spamnb.errors import BadInputError
from spamnb.features.matrix import Matrix, build_matrix
from spamnb.features.tokenizer import Bag
from spamnb.mail.heading import Heading
from spamnb.scoring.verdict import HAM, SPAM
from spamnb.training.corpus import Corpus
from spamnb.training.spool import Spool

Names = NDArray[np.str_]
Flags = NDArray[np.bool_]
# A shorter text, such as "see attached", is shared by messages that have nothing else in common.
_TELLING_WORDS = 8


class Dataset(NamedTuple):
    """A row a message, in the order that `train` fits them."""

    keyed: Spool[bytes]
    """Each message's bag of keys."""
    bags: Sequence[Bag]
    headings: Sequence[Heading]
    labels: Names
    vouched: Flags
    sources: list[str]
    dates: Floats
    """Minus infinity where a message has none."""
    groups: Labels
    """Copies of one text share a number."""

    @property
    def matrix(self) -> Matrix:
        """Of all the mail. It is built whenever it is asked for, as it is too large to keep."""
        return build_matrix(self.keyed)

    @property
    def classes(self) -> list[str]:
        return [HAM, SPAM, *sorted(set(self.labels.tolist()) - {HAM, SPAM})]

    def class_sizes(self) -> dict[str, int]:
        return {name: int((self.labels == name).sum()) for name in self.classes}

    def holds_both(self, rows: Labels, least: int = 1) -> bool:
        """Whether the rows have that many of ham and of spam."""
        return all((self.labels[rows] == name).sum() >= least for name in (HAM, SPAM))

    def in_name_order(self) -> Labels:
        keys = [_name_key(source) for source in self.sources]
        return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)

    def in_date_order(self) -> Labels:
        rows = self.in_name_order()
        return rows[np.argsort(self.dates[rows], kind="stable")]


def dataset_of(corpus: Corpus) -> Dataset:
    order = sorted(range(len(corpus.entries)), key=lambda row: corpus.entries[row].digest)
    entries, bags = [corpus.entries[row] for row in order], corpus.bags.picked(order)
    for name in (HAM, SPAM):
        if all(entry.label != name for entry in entries):
            raise BadInputError(f"there is no {name} to evaluate on; add some with --{name} PATH")
    texts = (_text_key(bag) or entry.digest for bag, entry in zip(bags, entries, strict=True))
    numbers: dict[bytes, int] = {}
    return Dataset(
        corpus.keyed.picked(order),
        bags,
        corpus.headings.picked(order),
        np.array([entry.label for entry in entries]),
        np.array([entry.vouched for entry in entries]),
        [entry.source for entry in entries],
        np.array([-np.inf if entry.date is None else entry.date for entry in entries]),
        np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.intp),
    )


def _text_key(bag: Bag) -> bytes | None:
    words = bag.words
    if len(words) < _TELLING_WORDS:
        words = words + [mark for mark in bag.marks if mark.startswith(b"subject:")]
    return xxh3_128_digest(b" ".join(words)) if words else None


def _name_key(source: str) -> tuple[str, str]:
    """The file's name without its folder, with 9 before 10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), os.path.basename(source)), source
