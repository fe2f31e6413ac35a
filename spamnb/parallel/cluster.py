"""joblib on the workers of a Dask scheduler."""

import logging
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any

import joblib

from spamnb.errors import UnavailableError
from spamnb.extras import missing_extra
from spamnb.parallel.workers import Result, Work

_PATIENCE_SECONDS = 10  # for a scheduler to answer, and for one without workers to get some
# joblib never hears of a batch that Dask gave up on, as it does on one that kills its workers.
_LONGEST_BATCH_SECONDS = 3600
# joblib runs ahead of a slow reader without bound, so work is handed to it in waves.
_BATCHES_A_THREAD_A_WAVE = 16


def cluster_map(
    function: Callable[[Work], Result], batches: Iterator[Work], address: str
) -> Iterator[Result]:
    """The results in order."""
    with _dask_silenced(), _connect(address) as client:
        threads = max(sum(client.nthreads().values()), 2)
        while wave := list(islice(batches, threads * _BATCHES_A_THREAD_A_WAVE)):
            yield from _run(client, address, map(joblib.delayed(function), wave))


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--cluster", "cluster") from None
    try:
        return Client(address, timeout=_PATIENCE_SECONDS)  # type: ignore[no-untyped-call,unused-ignore]
    except (OSError, ValueError):
        raise UnavailableError(f"no Dask scheduler answers at {address}; check --cluster") from None


def _run(client: Any, address: str, tasks: Iterable[Any]) -> Any:
    """joblib would wait for ever for workers that are gone, so this thread keeps watch."""
    results: Future[Any] = Future()

    def run() -> None:
        try:
            with joblib.parallel_config(backend="dask", client=client):
                parallel = joblib.Parallel(-1, batch_size=1, timeout=_LONGEST_BATCH_SECONDS)
                results.set_result(parallel(tasks))
        except BaseException as error:
            results.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    last_seen = time.monotonic()
    while time.monotonic() - last_seen < _PATIENCE_SECONDS:
        if wait([results], 0.5).done:
            # Dask raises a TimeoutError of its own for a cluster that never had a worker.
            with suppress(CancelledError, TimeoutError, joblib.parallel.TimeoutError):
                return results.result()
            break
        with suppress(OSError, RuntimeError):
            if client.status == "running" and client.nthreads():
                last_seen = time.monotonic()
    raise UnavailableError(
        f"the cluster at {address} lost its scheduler or has no workers that answer; "
        "start them and run the command again"
    )


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs a traceback for each fault, even those that it recovers from."""
    with ExitStack() as stack:
        if not os.environ.get("SPAMNB_DEBUG"):
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            stack.callback(logging.disable, logging.root.manager.disable)
            logging.disable()
        yield
