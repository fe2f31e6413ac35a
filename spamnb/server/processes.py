"""Run a function in a child process, and let processes take turns."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


def fork(work: Callable[[], object], log_fault: Callable[[str], None]) -> int:
    """The child's id. The child never returns into its parent's code."""
    if pid := os.fork():
        return pid
    try:
        work()
        os._exit(0)
    except BaseException as error:
        log_fault(described(error))
    finally:
        os._exit(os.EX_SOFTWARE)


@contextmanager
def locked(folder: str) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with suppress(OSError):  # not every file system has locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def described(error: BaseException) -> str:
    """An unforeseen error's text might quote the mail."""
    return str(error) if isinstance(error, OSError) else f"internal error: {type(error).__name__}"
