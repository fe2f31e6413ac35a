"""joblib, on forked workers or on Dask."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack
from itertools import islice
from typing import Any, TypeVar

import joblib
from joblib.parallel import ParallelBackendBase

from spamnb.errors import UnavailableError

Work = TypeVar("Work")
Result = TypeVar("Result")

# joblib runs ahead of a slow reader without bound, so work is handed to it in waves.
_BATCHES_A_WORKER_A_WAVE = 16


def parallel_map(
    function: Callable[[Work], Result],
    batches: Iterator[Work],
    jobs: int | None,
    cluster: str | None,
) -> Iterator[Result]:
    with ExitStack() as stack:
        if cluster is None:
            jobs = jobs or joblib.cpu_count()
            parallel = joblib.Parallel(jobs, backend=_ForkBackend(), return_as="generator")
            stack.enter_context(parallel)
        else:
            from spamnb.parallel.cluster import cluster_runner

            parallel, jobs = stack.enter_context(cluster_runner(cluster))
        try:
            while wave := list(islice(batches, jobs * _BATCHES_A_WORKER_A_WAVE)):
                yield from parallel(joblib.delayed(function)(batch) for batch in wave)
        except BrokenExecutor:
            raise UnavailableError(
                "a worker process was killed; free some memory or lower --jobs"
            ) from None


class _ForkBackend(ParallelBackendBase):  # type: ignore[misc]
    """Workers that start with our imports done; joblib's default spends a fifth of a second on each."""

    supports_retrieve_callback = True

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def configure(self, n_jobs: int = 1, parallel: Any = None, **_: Any) -> int:
        self.parallel = parallel
        self._pool = ProcessPoolExecutor(n_jobs, multiprocessing.get_context("fork"), _start_worker)
        self._watched = False
        return n_jobs

    def submit(
        self, func: Callable[[], Any], callback: Callable[[Future[Any]], None]
    ) -> Future[Any]:
        future = self._pool.submit(func)
        if not self._watched:  # the first task starts all the workers
            self._watched = True
            _end_together(self._pool)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[Any]) -> Any:
        return out.result()

    def terminate(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _end_together(pool: Any) -> None:
    """The pool waits for ever on a worker that was killed with a lock held or half a result sent."""
    workers = list(pool._processes.values())
    pool._result_queue._writer.close()  # so that the pipe ends with the workers

    def watch() -> None:
        multiprocessing.connection.wait([worker.sentinel for worker in workers])
        for worker in workers:
            worker.kill()

    threading.Thread(target=watch, daemon=True).start()


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
