"""Build one matrix from many bags, on several cores."""

from collections.abc import Iterable, Iterator
from itertools import islice

from spamnb.features.matrix import Matrix, build_matrix, stack
from spamnb.parallel.workers import Workers

_BLOCK_MESSAGES = 512


def matrix_of(packed_bags: Iterable[bytes], workers: Workers = Workers()) -> Matrix:
    # The bags are here already, and sending them to a cluster would cost more than it saves.
    return stack(Workers(workers.jobs).map(build_matrix, _blocks(iter(packed_bags))))


def _blocks(bags: Iterator[bytes]) -> Iterator[list[bytes]]:
    while block := list(islice(bags, _BLOCK_MESSAGES)):
        yield block
