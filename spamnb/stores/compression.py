"""Stream the contents of a compressed file, and stop at a decompression bomb."""

import sys
from collections.abc import Iterator

from spamnb.errors import UnreadableMailError
from spamnb.mail.limits import MAX_MESSAGE_BYTES

# Mail shrinks 3 to 20 times, and no real message fits in one compressed byte.
MAX_RATIO = 200
MAX_MESSAGES_IN_NO_SPACE = 10_000

_MODULES = {
    b"\x1f\x8b": "gzip",
    **{b"BZh%d" % level: "bz2" for level in range(1, 10)},
    b"\xfd7zXZ\0": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
MAGIC = tuple(_MODULES)
_BOMB = "expands far more than mail does; if it is mail, decompress it first"


class Decompressor:
    """Takes and gives chunks. The library pulls its input through `read`."""

    def __init__(self, head: bytes, rest: Iterator[bytes]):
        self._module = next(name for magic, name in _MODULES.items() if head.startswith(magic))
        self._chunk = memoryview(head)
        self._rest = rest
        self._consumed = 0

    def read(self, size: int) -> bytes:
        chunk = self._chunk or memoryview(next(self._rest, b""))
        data, self._chunk = chunk[:size], chunk[size:]
        self._consumed += len(data)
        return bytes(data)

    def chunks(self) -> Iterator[bytes]:
        from importlib import import_module

        produced = 0
        with import_module(self._module).open(self) as file:
            while True:
                try:
                    chunk = file.read1(256 * 1024)
                except Exception:  # each library has error classes of its own
                    raise UnreadableMailError(
                        "compressed data is damaged or cut short; restore the file"
                    ) from None
                if not chunk:
                    return
                produced += len(chunk)
                if produced > max(MAX_MESSAGE_BYTES, MAX_RATIO * self._consumed):
                    raise UnreadableMailError(_BOMB)
                yield chunk

    def check_count(self, messages: int) -> None:
        if messages > max(MAX_MESSAGES_IN_NO_SPACE, self._consumed):
            raise UnreadableMailError(_BOMB)
