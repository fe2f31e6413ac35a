"""Apply a function to messages that only this process can get, such as those on a server."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from spamnb.parallel.workers import Workers
from spamnb.stores.bulk import result_for
from spamnb.stores.reading import BATCH_BYTES
from spamnb.stores.store import Result, Skipped, Stored

Origin = TypeVar("Origin")


def map_messages(
    function: Callable[[Stored], Result],
    messages: Iterable[tuple[Origin, Stored | Skipped]],
    workers: Workers,
    most_a_batch: int,
) -> Iterator[tuple[Origin, Result | Skipped]]:
    """In order, each result after its message's origin, which no worker sees."""
    origins: deque[Origin] = deque()

    def batches() -> Iterator[list[Stored | Skipped]]:
        batch, size = [], 0
        for origin, item in messages:
            origins.append(origin)
            batch.append(item)
            size += len(item.raw) if isinstance(item, Stored) else 0
            if size >= BATCH_BYTES or len(batch) == most_a_batch:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    for results in workers.map(partial(_results, function), batches()):
        for result in results:
            yield origins.popleft(), result


def _results(
    function: Callable[[Stored], Result], items: Iterable[Stored | Skipped]
) -> list[Result | Skipped]:
    return [result_for(function, item) for item in items]
