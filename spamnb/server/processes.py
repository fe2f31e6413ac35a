"""Run a function in a child process."""

import os
from collections.abc import Callable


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


def described(error: BaseException) -> str:
    """An unforeseen error's text might quote the mail."""
    return str(error) if isinstance(error, OSError) else f"internal error: {type(error).__name__}"
