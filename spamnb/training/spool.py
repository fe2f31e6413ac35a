"""Sequences too large for memory, kept in a temporary file that has no name."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, overload

Item = TypeVar("Item")
Extent = tuple[int, int]
"""The size and the offset of some bytes in the file."""


class SpoolFile:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._size = 0

    def write(self, data: bytes) -> Extent:
        start, rest = self._size, memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) :]
        self._size += len(data)
        return len(data), start

    def read(self, extent: Extent) -> bytes:
        return os.pread(self._file.fileno(), *extent)


class Spool(Sequence[Item]):
    """Each item is read and decoded whenever it is asked for."""

    def __init__(
        self, file: SpoolFile, extents: Sequence[Extent], decode: Callable[[bytes], Item]
    ) -> None:
        self._file, self._extents, self._decode = file, extents, decode

    def __len__(self) -> int:
        return len(self._extents)

    @overload
    def __getitem__(self, row: int) -> Item: ...
    @overload
    def __getitem__(self, row: slice) -> "Spool[Item]": ...
    def __getitem__(self, row: int | slice) -> "Item | Spool[Item]":
        if isinstance(row, slice):
            return self.picked(range(len(self))[row])
        return self._decode(self._file.read(self._extents[row]))

    def picked(self, rows: Iterable[int]) -> "Spool[Item]":
        return Spool(self._file, [self._extents[row] for row in rows], self._decode)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot open the file, so it is sent the bytes."""
        return _spooled, (list(map(self._file.read, self._extents)), self._decode)


def _spooled(encoded: list[bytes], decode: Callable[[bytes], Item]) -> Spool[Item]:
    file = SpoolFile()
    return Spool(file, list(map(file.write, encoded)), decode)
