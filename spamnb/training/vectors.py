"""A corpus as a matrix, for use outside spamnb."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spamnb.errors import BadInputError
from spamnb.features.matrix import Matrix, build_matrix
from spamnb.features.names import as_token, names_of, places_of
from spamnb.features.tokenizer import Bag
from spamnb.parallel.workers import Workers
from spamnb.stores.omissions import Omissions
from spamnb.stores.sources import Sources
from spamnb.training.corpus import read_corpus
from spamnb.training.settings import Settings
from spamnb.training.trainer import ProgressBar, no_progress_bar


class Vectors(NamedTuple):
    matrix: csr_array
    """A row a message, and a column a token of the vocabulary."""
    vocabulary: list[str]
    labels: list[str]
    """Empty for an unlabelled message."""
    sources: list[str]
    omissions: Omissions


def vectorize(
    sources: Sources,
    settings: Settings,
    vocabulary: Sequence[str] | None,
    binary: bool,
    workers: Workers,
    progress_bar: ProgressBar = no_progress_bar,
) -> Vectors:
    sources = _with_unsorted_as_unlabelled(sources, settings.classes)
    corpus = read_corpus(sources, settings.classes, workers, progress_bar, settings.skip)
    counts, tokens = named_counts(corpus.keyed, corpus.bags, settings, vocabulary, binary)
    labels = [entry.label or "" for entry in corpus.entries]
    return Vectors(
        counts, tokens, labels, [entry.source for entry in corpus.entries], corpus.omissions
    )


def named_counts(
    keyed: Iterable[bytes],
    bags: Iterable[Bag],
    settings: Settings,
    vocabulary: Sequence[str] | None,
    binary: bool,
) -> tuple[csr_array, list[str]]:
    """The matrix and its columns' tokens, from each message's bag as keys and as tokens.

    The columns are exactly `vocabulary`, or else the tokens that the settings keep, in order.
    """
    matrix = build_matrix(keyed)
    if vocabulary is None:
        matrix = matrix.restricted(settings.min_count, settings.max_vocabulary)
        tokens = names_of(matrix.keys, (bag.tokens() for bag in bags))
        tokens.sort()
    else:
        tokens = list(vocabulary)
    counts = _columns(matrix, tokens)
    del matrix  # before the counts are widened, for the sake of memory
    counts.data = np.ones(counts.nnz, np.int32) if binary else counts.data.astype(np.int32)
    return counts, tokens


def _with_unsorted_as_unlabelled(sources: Sources, classes: Sequence[str]) -> Sources:
    """Mail that is not laid out as a corpus can still be vectorised."""
    if sources.spam or sources.ham:  # then another path is more likely a slip
        return sources
    unsorted = [path for path in sources.corpora if not _is_corpus(path, sources, classes)]
    return sources._replace(
        corpora=[path for path in sources.corpora if path not in unsorted],
        unlabelled=[*unsorted, *sources.unlabelled],
    )


def _is_corpus(path: str, sources: Sources, classes: Sequence[str]) -> bool:
    if sources.texts.is_table(path):  # if its labels are unclear, the user must hear of it
        return True
    try:
        sources._replace(corpora=[path], unlabelled=()).store(kept_classes=classes)
    except BadInputError:
        return False
    return True


def _columns(matrix: Matrix, tokens: Sequence[str]) -> csr_array:
    """A column for each token, with zeros for one that no message holds."""
    places = places_of(matrix.keys, (as_token(token).encode() for token in tokens))
    held, (rows, width) = matrix.counts, matrix.counts.shape
    with_empty_last = csr_array((held.data, held.indices, held.indptr), (rows, width + 1))
    counts = with_empty_last[:, places]
    counts.sort_indices()
    return counts
