"""Run a function over batches of work: in this process, on its cores, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeVar

Work = TypeVar("Work")
Result = TypeVar("Result")

# Up to here, the work takes less time than importing joblib.
_FEW_BATCHES = 3


class Workers(NamedTuple):
    jobs: int | None = None
    """None means one for each core."""
    cluster: str | None = None
    """The address of a Dask scheduler."""

    def map(self, function: Callable[[Work], Result], batches: Iterable[Work]) -> Iterator[Result]:
        """The results in order."""
        remaining = iter(batches)
        first = [] if self.jobs == 1 else list(islice(remaining, _FEW_BATCHES + 1))
        if self.cluster is None and len(first) <= _FEW_BATCHES:
            return map(function, chain(first, remaining))
        from spamnb.parallel.pool import parallel_map

        return parallel_map(function, chain(first, remaining), self.jobs, self.cluster)
