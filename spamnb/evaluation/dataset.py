"""A corpus, tokenised once and laid out for many fits."""

import os
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from spamnb.bayes.base import Floats, Labels
from spamnb.errors import BadInputError
from spamnb.features.keys import pack
from spamnb.features.matrix import Matrix
from spamnb.features.tokenizer import Bag
from spamnb.parallel.workers import Workers
from spamnb.scoring.verdict import HAM, SPAM
from spamnb.training.corpus import Corpus
from spamnb.training.examples import Example
from spamnb.training.matrices import matrix_of

Names = NDArray[np.str_]
Flags = NDArray[np.bool_]
# A shorter text, such as "see attached", is shared by messages that have nothing else in common.
_TELLING_WORDS = 8


class Dataset(NamedTuple):
    """A row a message, in the order that `train` fits them."""

    matrix: Matrix
    bags: list[bytes]
    labels: Names
    sources: list[str]
    dates: Floats
    """Minus infinity where a message has none."""
    groups: Labels
    """Copies of one text share a number."""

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


def dataset_of(corpus: Corpus, workers: Workers = Workers()) -> Dataset:
    rows = sorted(zip(corpus.examples, corpus.sources, strict=True), key=lambda row: row[0].digest)
    examples = [example for example, _ in rows]
    for name in (HAM, SPAM):
        if all(example.standing.label != name for example in examples):
            raise BadInputError(f"there is no {name} to evaluate on; add some with --{name} PATH")
    bags = [example.packed for example in examples]
    numbers: dict[bytes, int] = {}
    return Dataset(
        matrix_of((pack(Bag.unpack(bag)) for bag in bags), workers),
        bags,
        np.array([example.standing.label for example in examples]),
        [source for _, source in rows],
        np.array([-np.inf if example.date is None else example.date for example in examples]),
        np.array([numbers.setdefault(_text_key(each), len(numbers)) for each in examples], np.intp),
    )


def _text_key(example: Example) -> bytes:
    bag = Bag.unpack(example.packed)
    words = bag.words
    if len(words) < _TELLING_WORDS:
        words = words + [mark for mark in bag.marks if mark.startswith(b"subject:")]
    return xxh3_128_digest(b" ".join(words)) if words else example.digest


def _name_key(source: str) -> tuple[str, str]:
    """The file's name without its folder, with 9 before 10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), os.path.basename(source)), source
