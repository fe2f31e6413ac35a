"""Tell an mbox that only grew from one that was rewritten."""

from xxhash import xxh3_128

from spamnb.stores import formats, mbox
from spamnb.stores.mail_file import MailFile
from spamnb.stores.reading import CHUNK_BYTES, is_plain_mbox


def checksum(path: str, size: int) -> bytes:
    """Of the first `size` bytes, since flags are rewritten anywhere; b"" if they are not there."""
    state = xxh3_128()
    try:
        with open(path, "rb", buffering=0) as file:
            while size and (chunk := file.read(min(size, CHUNK_BYTES))):
                state.update(chunk)
                size -= len(chunk)
    except OSError:
        return b""
    return b"" if size else state.digest()


def grew_only(file: MailFile, old_size: int, old_checksum: bytes) -> bool:
    """Whether reading from `old_size` finds all that is new in the file."""
    if not old_checksum or not 0 < old_size <= file.size:
        return False
    if file.size > old_size:
        # Anything but a separator here is the rest of a message that was read half written.
        seam = formats.peek(file.path, old_size - 1)
        at = 1 + formats.text_start(seam[1:])
        if not (is_plain_mbox(file) and seam[at - 1 : at] == b"\n" and mbox.is_separator(seam, at)):
            return False
    return checksum(file.path, old_size) == old_checksum
