"""Run a function over batches of work: in this process, on its cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from spamnb.address_space import require_room_for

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
        jobs = self.jobs or usable_cores()
        return _map_here(function, batches) if jobs == 1 else _map_on_cores(function, batches, jobs)


def _map_here(function: Callable[[Work], Result], batches: Iterable[Work]) -> Iterator[Result]:
    for count, batch in enumerate(batches):
        if count == _FEW_BATCHES:
            _prepare_for_bulk()
        yield function(batch)


def _map_on_cores(
    function: Callable[[Work], Result], batches: Iterable[Work], jobs: int
) -> Iterator[Result]:
    """A fault in getting a batch is raised after the results of those before it."""
    faults: list[Exception] = []

    def up_to_a_fault() -> Iterator[Work]:
        try:
            yield from batches
        except Exception as fault:
            faults.append(fault)

    remaining = up_to_a_fault()
    first = list(islice(remaining, max(jobs, _FEW_BATCHES + 1)))
    if len(first) <= _FEW_BATCHES:
        yield from map(function, first)
    else:
        from spamnb.parallel.pool import forked_map

        _prepare_for_bulk()
        yield from forked_map(function, chain(first, remaining), min(jobs, len(first)))
    if faults:
        raise faults.pop()


def _prepare_for_bulk() -> None:
    """Packing and scoring take their quicker ways once NumPy is loaded. Workers share the import."""
    require_room_for("numpy")
    import numpy  # noqa: F401


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
