"""One mover at a time: two that copied the same message would double it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from spamnb.private_files import create_private

_NAME = "sorting.lock"


@contextmanager
def moving_mail(model: str) -> Iterator[None]:
    """Apart from the model's own lock, as it is held while a server answers."""
    path = os.path.join(model, _NAME)
    try:
        lock = create_private(path, like=model)
    except FileExistsError:
        lock = open(path, "rb")  # noqa: SIM115
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
