"""Run a function over batches of work: in this process, on its cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeVar

Work = TypeVar("Work")
Result = TypeVar("Result")

# Up to here, the work takes less time than starting workers.
_FEW_BATCHES = 3


class Workers(NamedTuple):
    jobs: int | None = None
    """None means one for each core."""
    cluster: str | None = None
    """The address of a Dask scheduler."""

    def map(self, function: Callable[[Work], Result], batches: Iterable[Work]) -> Iterator[Result]:
        """The results in order."""
        if self.cluster is not None:
            from spamnb.parallel.cluster import cluster_map

            return cluster_map(function, iter(batches), self.cluster)
        jobs, remaining = self.jobs or usable_cores(), iter(batches)
        first = list(islice(remaining, max(jobs, _FEW_BATCHES + 1))) if jobs > 1 else []
        if len(first) <= _FEW_BATCHES:
            return map(function, chain(first, remaining))
        import numpy  # noqa: F401  (bulk work is quicker with it, and workers can share one import)

        from spamnb.parallel.pool import forked_map

        return forked_map(function, chain(first, remaining), min(jobs, len(first)))


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
