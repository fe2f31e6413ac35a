"""Forked workers, which start with our imports and data in place.

Each has a pipe of its own, so one that is killed ends the run instead of leaving a shared lock held.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, cast

from spamnb.errors import UnavailableError
from spamnb.parallel.workers import Result, Work

_BATCHES_A_WORKER = 2  # so that it need not wait for the next
_MOST_AHEAD_A_WORKER = 8  # results that wait for a slow batch before them
# Most of what a worker keeps is in its caches, which the collector would go through in vain.
_OBJECTS_A_COLLECTION = 400_000
_SWITCH_SECONDS = 0.0005  # a large batch comes in pieces, and each waits this long for its turn


def forked_map(
    function: Callable[[Work], Result], batches: Iterator[Work], jobs: int
) -> Iterator[Result]:
    """The results in order."""
    context, processes = multiprocessing.get_context("fork"), []
    given: dict[Connection, deque[int]] = {}  # the numbers of each worker's batches
    try:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            given[ours] = deque()
            process = context.Process(target=_work, args=(function, theirs, list(given)))
            with _ctrl_c_held_back():
                process.start()
                processes.append(process)
            theirs.close()
        yield from _results(batches, given)
    finally:
        for process in processes:
            process.kill()
        for process in processes:
            process.join()
        for pipe in given:
            pipe.close()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A worker that is forked in here cannot be interrupted before it has set Ctrl-C aside."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _results(batches: Iterator[Any], given: dict[Connection, deque[int]]) -> Iterator[Any]:
    numbered, next_due, handed_out = enumerate(batches), 0, 0
    done: dict[int, tuple[bool, Any]] = {}
    while True:
        while handed_out < next_due + _MOST_AHEAD_A_WORKER * len(given):
            pipe = min(given, key=lambda pipe: len(given[pipe]))
            if len(given[pipe]) == _BATCHES_A_WORKER or not (batch := next(numbered, None)):
                break
            _talk(pipe.send, batch[1])
            given[pipe].append(batch[0])
            handed_out += 1
        if next_due in done:
            failed, result = done.pop(next_due)
            if failed:
                raise result
            yield result
            next_due += 1
        elif next_due == handed_out:
            return
        else:
            for pipe in cast("list[Connection]", wait(given)):
                answer = _talk(pipe.recv)
                done[given[pipe].popleft()] = answer


def _talk(call: Callable[..., Any], *arguments: object) -> Any:
    try:
        return call(*arguments)
    except (EOFError, OSError):
        raise UnavailableError(
            "a worker process was killed; free some memory or lower --jobs"
        ) from None


def _work(function: Callable[[Any], Any], pipe: Connection, parents_ends: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    gc.freeze()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    sys.setswitchinterval(_SWITCH_SECONDS)
    for end in parents_ends:
        end.close()
    batches: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        """Apart from the work, so that neither side blocks in sending, and we end with the parent."""
        try:
            while True:
                batches.put(pipe.recv())
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            answer = False, function(batches.get())
        except Exception as error:
            answer = True, error
        try:
            pipe.send(answer)
        except OSError:
            os._exit(1)
