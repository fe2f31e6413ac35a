"""Read a document in a child process, whose time and memory the kernel limits.

A few kilobytes of PDF, zip or XML can unpack to gigabytes, and no check of ours could foresee every
way. A child that passes a limit or crashes costs only the rest of that document.
"""

import marshal
import os
import resource
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple, NoReturn

from spamnb.mail.documents import Passage

Read = Callable[[bytes], Iterator[Passage]]

_MAX_ADDED_BYTES = 80 * 1024 * 1024
_MAX_WAIT_SECONDS = 20  # for a child that is stuck without using the processor
_MAX_CHARACTERS = 20_000
_MAX_LINKS = 100
_LEAST_CPU_SECONDS = 0.01  # the price of a child, however little it does


class Outcome(NamedTuple):
    passages: list[Passage]
    is_whole: bool
    cpu_seconds: float


def read_confined(read: Read, data: bytes, cpu_seconds: float) -> Outcome:
    """The first passages that `read(data)` yields within the limits."""
    receiving, sending = os.pipe()
    with open(receiving, "rb") as inbox:
        with open(sending, "wb", buffering=0) as outbox:
            child = os.fork()
            if child == 0:
                _run_child(read, data, cpu_seconds, outbox)
        passages, is_whole = [], False
        with suppress(EOFError, ValueError):  # the child was ended
            while isinstance(sent := marshal.load(inbox), tuple):
                passages.append(Passage(*sent))
            is_whole = True
    with suppress(ChildProcessError):  # the program that we run in may reap children itself
        usage = os.wait4(child, 0)[2]
        cpu_seconds = usage.ru_utime + usage.ru_stime
    return Outcome(passages, is_whole, max(cpu_seconds, _LEAST_CPU_SECONDS))


def _run_child(read: Read, data: bytes, cpu_seconds: float, outbox: BinaryIO) -> NoReturn:
    try:
        _limit_this_process(cpu_seconds)
        characters_left, links_left = _MAX_CHARACTERS, _MAX_LINKS
        for text, links in read(data):
            text, links = " ".join(text.split())[:characters_left], links[:links_left]
            if text or links:
                marshal.dump((text, [link[:_MAX_CHARACTERS] for link in links]), outbox)
            characters_left -= len(text)
            links_left -= len(links)
            if not characters_left:
                break
        marshal.dump(True, outbox)
    finally:
        os._exit(0)  # whatever was raised: the parent sees that the end is missing


def _limit_this_process(cpu_seconds: float) -> None:
    # Libraries may complain, and our output may be the mail itself.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # By default these signals end a process, even inside a library's own loop.
    for ending in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(ending, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    signal.alarm(_MAX_WAIT_SECONDS)
    # Only Linux has this file; a ValueError means that the limit is lower already.
    with suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
        most = int(sizes.read().split()[0]) * resource.getpagesize() + _MAX_ADDED_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
