"""A corpus as a matrix, for use outside spamnb."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spamnb.errors import BadInputError
from spamnb.features.matrix import Matrix, build_matrix
from spamnb.features.names import names_of, places_of
from spamnb.features.tokenizer import Bag
from spamnb.features.words import as_token
from spamnb.parallel.workers import Workers
from spamnb.stores.omissions import Omissions
from spamnb.stores.sources import Sources
from spamnb.training.corpus import read_corpus
from spamnb.training.settings import Settings
from spamnb.training.trainer import ProgressBar, no_progress_bar

_BLOCK_CELLS = 1 << 16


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
    """A column for each token, with zeros for one that no message holds.

    It uses up `matrix`, whose columns are renumbered in place, as a copy would double the memory.
    """
    old, wanted = matrix.counts, np.arange(len(tokens))
    places = places_of(matrix.keys, (as_token(token).encode() for token in tokens))
    held = places >= 0
    new_column = np.full(len(matrix.keys), -1, np.int32)
    new_column[places[held]] = wanted[held]
    for start in range(0, old.nnz, _BLOCK_CELLS):
        block = slice(start, start + _BLOCK_CELLS)
        columns = new_column[old.indices[block]]
        old.data[block][columns < 0] = 0
        old.indices[block] = columns.clip(0)
    counts = csr_array((old.data, old.indices, old.indptr), (old.shape[0], len(tokens)))
    counts.eliminate_zeros()
    wanted[held] = new_column[places[held]]
    if len(np.unique(wanted)) < len(tokens):  # a token is listed twice, and has one column so far
        counts = counts[:, wanted]
    counts.sort_indices()
    return counts
