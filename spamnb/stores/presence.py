"""Ask a folder on disk, by the address that the model keeps, what it still holds."""

import os
from collections import Counter
from collections.abc import Callable

from spamnb.mail.identity import digest
from spamnb.stores.files import entries_in, files_in
from spamnb.stores.mail_file import MailFile
from spamnb.stores.reading import Piece, read_piece
from spamnb.stores.store import Stored
from spamnb.stores.tree import OWN_DESCRIPTORS, PICKED_FROM, Kind, Mailbox, mailboxes_under

# A search must not hold up a correction.
_MOST_BYTES = 32 * 1024 * 1024
_MOST_FILES = 2000


def exists(address: str) -> bool | None:
    """None if that cannot be told, or if the address is that of a pipe or of files named singly."""
    if not address.startswith("/") or address.startswith(OWN_DESCRIPTORS) or PICKED_FROM in address:
        return None
    try:
        os.stat(address)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        return None
    return True


def is_saved_mail(address: str) -> bool:
    """Whether it is that of a pipe or of files named singly, to which nobody moves mail."""
    return address.startswith("/") and (
        address.startswith(OWN_DESCRIPTORS) or PICKED_FROM in address
    )


def found_in(
    address: str, may_hold: Callable[[bytes], bool], digests: set[bytes]
) -> set[bytes] | None:
    """Those of the messages that the folder holds now, or None if that cannot be told cheaply.

    An mbox is read whole. Of other folders, only the places whose key passes `may_hold` are.
    """
    if not exists(address) or not os.access(address, os.R_OK):
        return None
    skipped: Counter[str] = Counter()
    try:
        files = _files(address, may_hold, skipped)
    except OSError:
        return None
    is_large = len(files) > _MOST_FILES or sum(file.size for file in files) > _MOST_BYTES
    if is_large or skipped["unreadable folder"]:
        return None
    found = set()
    for file in files:
        for item in read_piece(Piece(file, 0, file.size)):
            if isinstance(item, Stored):
                found.add(digest(item.raw))
            elif item.try_again:  # it was renamed under our hands
                return None
    return found & digests


def _files(
    address: str, may_hold: Callable[[bytes], bool], skipped: Counter[str]
) -> list[MailFile]:
    if not os.path.isdir(address):
        return list(files_in(Mailbox(address, address, Kind.MBOX), skipped))
    return [
        MailFile(path, os.path.getsize(path), holds=holds)
        for path, name, holds, _ in entries_in(next(mailboxes_under(address)), skipped)
        if may_hold(os.fsencode(name))
    ]
