"""Files that only their owner reads, and that appear whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

STAGED = ".spamnb-new"


def create_private(path: str, like: str | None = None) -> BinaryIO:
    """A new file with the owner of `like`, and its mode too if that is a file.

    So root's cron leaves a user's model the user's, and a mode that the user chose stays.
    """
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    if like is not None:
        pattern = os.stat(like)
        is_file = stat.S_ISREG(pattern.st_mode)
        if is_file or os.geteuid() == 0:
            with suppress(PermissionError):
                os.fchown(descriptor, pattern.st_uid, pattern.st_gid)
        if is_file:
            os.fchmod(descriptor, pattern.st_mode & 0o666)
    return open(descriptor, "wb")


@contextmanager
def replacing(path: str, like: str | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error."""
    staged = path + STAGED
    with suppress(FileNotFoundError):
        os.unlink(staged)  # left by a writer that was killed
    try:
        with create_private(staged, like) as file:
            yield file
            flush_to_disk(file)
        os.replace(staged, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(staged)
        raise


def flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
