"""Read one message from standard input, in bounded memory."""

import os
from collections.abc import Iterator

from spamnb.errors import UnreadableMailError
from spamnb.mail.limits import MAX_MESSAGE_BYTES

_CHUNK_BYTES = 1 << 20


def incoming() -> tuple[bytes, Iterator[bytes]]:
    """Standard input to just past the limit on a message, and what is left of it."""
    rest = iter(lambda: os.read(0, _CHUNK_BYTES), b"")
    chunks, size = [], 0
    while size <= MAX_MESSAGE_BYTES and (chunk := next(rest, b"")):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks), rest


def unwrapped(raw: bytes) -> bytes:
    """The message as `classify` takes it out of its wrapping. What that would refuse is left as it is."""
    # Only bzip2's wrapping starts with a letter, as a header does. Plain mail is spared the imports.
    if raw[:1].isalpha() and not raw.startswith(b"BZh"):
        return raw
    from spamnb.stores.reading import one_message

    try:
        return one_message(raw)
    except UnreadableMailError:
        return raw
