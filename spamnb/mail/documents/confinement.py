"""Read a document in a child process, whose time and memory the kernel limits.

A few kilobytes of PDF, zip or XML can unpack to gigabytes, and no check of ours could foresee every
way. A child that passes a limit or crashes costs only the rest of that document.
"""

import faulthandler
import fcntl
import gc
import marshal
import os
import resource
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import BinaryIO, NamedTuple

from spamnb.mail.documents import Passage

Read = Callable[[bytes], Iterator[Passage]]

_MAX_ADDED_BYTES = 80 * 1024 * 1024
_MAX_KEPT_BYTES = 20 * 1024 * 1024  # a child that has grown by more is replaced
_STANDARD_STREAMS = 3
_MAX_WAIT_SECONDS = 20  # for a child that is stuck without using the processor
_MAX_CHARACTERS = 100_000  # of plain text, and again of the rest
_MAX_LINKS, _LONGEST_LINK = 100, 20_000
_LEAST_CPU_SECONDS = 0.01  # the price of a child, however little it does


class Outcome(NamedTuple):
    passages: list[Passage]
    is_whole: bool
    cpu_seconds: float


def read_confined(read: Read, data: bytes, cpu_seconds: float) -> Outcome:
    """The first passages that `read(data)` yields within the limits."""
    name = os.getpid(), read
    child = _idle.pop(name, None) or _Child(read)
    passages, ending = [], None
    try:
        with suppress(EOFError, ValueError, BrokenPipeError):  # the child was ended
            marshal.dump((data, cpu_seconds), child.requests)
            child.requests.flush()
            while isinstance(sent := marshal.load(child.answers), tuple):
                passages.append(Passage(*sent))
            ending = _Ending(**sent)
    finally:
        if ending and not ending.is_spent:
            _idle[name] = child
        else:
            child.end()
    used = ending.cpu_seconds if ending else cpu_seconds
    return Outcome(passages, bool(ending and ending.is_whole), max(used, _LEAST_CPU_SECONDS))


class _Ending(NamedTuple):
    is_whole: bool
    cpu_seconds: float
    is_spent: bool


class _Child:
    """It serves one document after another, and ends when its parent does."""

    def __init__(self, read: Read) -> None:
        (requests, to_child), (from_child, answers) = os.pipe(), os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                _serve(read, requests, answers)
            finally:
                os._exit(0)
        os.close(requests)
        os.close(answers)
        self.requests, self.answers = open(to_child, "wb"), open(from_child, "rb")  # noqa: SIM115

    def end(self) -> None:
        for pipe in (self.requests, self.answers):
            with suppress(OSError):
                pipe.close()
        # The program that we run in may reap children itself.
        with suppress(ChildProcessError):
            if os.waitpid(self._pid, os.WNOHANG) == (0, 0):
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)


# Forking costs far more than most documents do, so children are kept. The key has the parent's
# process id, since a forked worker must not use its parent's.
_idle: dict[tuple[int, Read], _Child] = {}


def _serve(read: Read, requests: int, answers: int) -> None:
    gc.freeze()  # or collecting the parent's garbage might close descriptors that are now ours
    inbox, outbox = _keep_only(requests, answers)
    first_size = _limit_this_process()
    while True:
        data, cpu_seconds = marshal.load(inbox)
        start, is_whole = time.process_time(), False
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        signal.alarm(_MAX_WAIT_SECONDS)
        with suppress(Exception):  # each library has errors of its own
            _send_passages(read(data), outbox)
            is_whole = True
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)
        is_spent = not is_whole or _size() > first_size + _MAX_KEPT_BYTES
        marshal.dump(_Ending(is_whole, time.process_time() - start, is_spent)._asdict(), outbox)


def _send_passages(passages: Iterator[Passage], outbox: BinaryIO) -> None:
    characters_left = {True: _MAX_CHARACTERS, False: _MAX_CHARACTERS}
    links_left = _MAX_LINKS
    for text, links, is_plain in passages:
        text, links = " ".join(text.split())[: characters_left[is_plain]], links[:links_left]
        if text or links:
            marshal.dump((text, [link[:_LONGEST_LINK] for link in links], is_plain), outbox)
        characters_left[is_plain] -= len(text)
        links_left -= len(links)
        if not characters_left[True]:
            break


def _keep_only(requests: int, answers: int) -> tuple[BinaryIO, BinaryIO]:
    """Close all else, so that no client or delivery agent waits for this process."""
    kept = [fcntl.fcntl(each, fcntl.F_DUPFD, _STANDARD_STREAMS) for each in (requests, answers)]
    nowhere = os.open(os.devnull, os.O_RDWR)  # libraries may complain
    for descriptor in range(_STANDARD_STREAMS):
        os.dup2(nowhere, descriptor)
    for after, before in pairwise(
        [_STANDARD_STREAMS - 1, *sorted(kept), os.sysconf("SC_OPEN_MAX")]
    ):
        os.closerange(after + 1, before)
    return open(kept[0], "rb"), open(kept[1], "wb", buffering=0)


def _limit_this_process() -> int:
    """Returns its size now."""
    faulthandler.disable()
    signal.set_wakeup_fd(-1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # By default these signals end a process, even inside a library's own loop.
    for ending in (signal.SIGPROF, signal.SIGALRM, signal.SIGTERM):
        signal.signal(ending, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    if size := _size():
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (size + _MAX_ADDED_BYTES,) * 2)
    return size


def _size() -> int:
    """Of this process's address space, or 0 outside Linux."""
    with suppress(OSError), open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[0]) * resource.getpagesize()
    return 0
