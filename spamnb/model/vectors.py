"""A corpus as a matrix, for use outside spamnb."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spamnb.model.corpus import read_corpus
from spamnb.model.matrices import matrix_of
from spamnb.model.omissions import Omissions
from spamnb.model.settings import Settings
from spamnb.model.sources import Sources
from spamnb.model.trainer import ProgressBar, no_progress_bar
from spamnb.model.workers import Workers


class Vectors(NamedTuple):
    matrix: csr_array
    """A row a message, and a column a token of the vocabulary."""
    vocabulary: list[str]
    labels: list[str]
    sources: list[str]
    omissions: Omissions


def vectorize(
    sources: Sources,
    settings: Settings,
    binary: bool,
    workers: Workers,
    progress_bar: ProgressBar = no_progress_bar,
) -> Vectors:
    corpus = read_corpus(sources, settings.classes, workers, progress_bar)
    # In the order that `train` fits them, which decides ties for the last places in a vocabulary.
    rows = sorted(zip(corpus.examples, corpus.sources, strict=True), key=lambda row: row[0].digest)
    matrix = matrix_of((example.packed for example, _ in rows), workers)
    matrix = matrix.restricted(settings.min_count, settings.max_vocabulary, settings.vocabulary)
    counts = (matrix.counts > 0 if binary else matrix.counts).astype(np.int32)
    counts.sort_indices()
    labels = [example.label or "" for example, _ in rows]
    return Vectors(
        counts,
        list(map(bytes.decode, matrix.vocabulary)),
        labels,
        [source for _, source in rows],
        corpus.omissions,
    )
