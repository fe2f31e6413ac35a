"""Ask a folder on disk, by the address that the model keeps, what it still holds."""

import os
from collections import Counter
from collections.abc import Callable

from spamnb.mail.identity import digest as digest_of
from spamnb.stores.files import entries_in, files_in
from spamnb.stores.reading import Piece, read_piece
from spamnb.stores.store import Stored
from spamnb.stores.tree import OWN_DESCRIPTORS, PICKED_FROM, Kind, Mailbox, mailboxes_under

_LARGEST_MBOX_TO_SEARCH = 32 * 1024 * 1024


def exists(address: str) -> bool | None:
    """None if that cannot be told, or if the address is that of a pipe or of files named singly."""
    if not _is_path(address) or PICKED_FROM in address:
        return None
    try:
        os.stat(address)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        return None
    return True


def holds(address: str, place_key_matches: Callable[[bytes], bool], digest: bytes) -> bool | None:
    """Whether a message is still in the folder, or None if that cannot be told cheaply."""
    if not _is_path(address):
        return None
    path = address.partition(PICKED_FROM)[0]
    if not (found := exists(path)):
        return found
    if not os.access(path, os.R_OK):
        return None
    if not os.path.isdir(path):
        return _mbox_holds(path, digest)
    skipped: Counter[str] = Counter()
    entries = entries_in(next(mailboxes_under(path)), skipped)
    if any(place_key_matches(os.fsencode(name)) for _, name, _, _ in entries):
        return True
    return None if skipped["unreadable folder"] else False


def _is_path(address: str) -> bool:
    return address.startswith("/") and not address.startswith(OWN_DESCRIPTORS)


def _mbox_holds(path: str, digest: bytes) -> bool | None:
    file = next(files_in(Mailbox(path, path, Kind.MBOX), Counter()), None)
    if file is None or file.size > _LARGEST_MBOX_TO_SEARCH:
        return None
    answer: bool | None = False
    for item in read_piece(Piece(file, 0, file.size)):
        if isinstance(item, Stored):
            if digest_of(item.raw) == digest:
                return True
        elif item.refused:
            answer = None
    return answer
