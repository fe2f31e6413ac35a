"""A corpus as a matrix, for use outside spamnb."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spamnb.features.keys import pack
from spamnb.features.matrix import token_names
from spamnb.features.tokenizer import Bag
from spamnb.parallel.workers import Workers
from spamnb.stores.omissions import Omissions
from spamnb.stores.sources import Sources
from spamnb.training.corpus import read_corpus
from spamnb.training.matrices import matrix_of
from spamnb.training.settings import Settings
from spamnb.training.trainer import ProgressBar, no_progress_bar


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
    bags = [example.packed for example in corpus.examples]
    matrix = matrix_of((pack(Bag.unpack(bag)) for bag in bags), workers)
    matrix = matrix.restricted(settings.min_count, settings.max_vocabulary, settings.vocabulary)
    tokens = list(map(token_names(bags).__getitem__, matrix.keys.tolist()))
    alphabetical = sorted(range(len(tokens)), key=tokens.__getitem__)
    counts = (matrix.counts > 0 if binary else matrix.counts)[:, alphabetical].astype(np.int32)
    counts.sort_indices()
    labels = [example.standing.label or "" for example in corpus.examples]
    return Vectors(counts, sorted(tokens), labels, corpus.sources, corpus.omissions)
