"""Standard input as a list of paths or as an mbox. Unlike `spamnb -`, the flags say which."""

import os
from collections.abc import Callable, Iterator

from spamnb.stores.bulk import map_mail, result_for
from spamnb.stores.mail_file import Holds, MailFile
from spamnb.stores.reading import BATCH_BYTES, listed_paths, read_stream
from spamnb.stores.store import Result, Skipped, Stored


def piped_paths() -> Iterator[str]:
    with open(0, "rb", closefd=False) as stream:
        yield from listed_paths(stream)


def map_piped_mail(function: Callable[[Stored], Result]) -> Iterator[Result | Skipped]:
    if file := _large_redirected_file():
        yield from (result for _, _, result in map_mail(function, [(file, 0)]))
        return
    # Not through /dev/stdin, which cannot be opened on a socket or on another user's pipe.
    with open(0, "rb", closefd=False) as stream:
        for item in read_stream(stream):
            yield result_for(function, item)


def _large_redirected_file() -> MailFile | None:
    """The file behind standard input, if workers can share it by name."""
    path, status = os.path.realpath("/dev/stdin"), os.fstat(0)
    if (
        status.st_size > BATCH_BYTES
        and os.path.isfile(path)
        and os.access(path, os.R_OK)
        and os.path.samestat(status, os.stat(path))
        and os.lseek(0, 0, os.SEEK_CUR) == 0
    ):
        return MailFile(path, status.st_size, holds=Holds.MBOX)
    return None
