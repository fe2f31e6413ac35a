"""Read single keys from the terminal."""

import os
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_END_OF_INPUT = b"", b"\x04"


@contextmanager
def single_keys() -> Iterator[Callable[[str], str | None]]:
    """Gives a function that waits for one of some keys. It returns None when the input ends."""
    before = termios.tcgetattr(0)
    tty.setcbreak(0, termios.TCSANOW)
    try:
        yield _one_of
    finally:
        termios.tcsetattr(0, termios.TCSAFLUSH, before)


def _one_of(keys: str) -> str | None:
    while (byte := os.read(0, 1)) not in _END_OF_INPUT:
        if (key := byte.decode("latin-1")) in keys:
            return key
    return None
