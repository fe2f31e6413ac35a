"""Sequences too large for memory, kept in a temporary file that has no name."""

import os
import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar, overload

Item = TypeVar("Item")


class SpoolFile:
    """Records of bytes, numbered from 0. A forked worker can read them too."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets = array("Q", [0])

    def write(self, *records: bytes) -> int:
        """Gives the number of the first."""
        first, rest = len(self._offsets) - 1, memoryview(b"".join(records))
        while rest:
            rest = rest[self._file.write(rest) :]
        for record in records:
            self._offsets.append(self._offsets[-1] + len(record))
        return first

    def read(self, number: int) -> bytes:
        start, end = self._offsets[number : number + 2]
        return os.pread(self._file.fileno(), end - start, start)


class Spool(Sequence[Item]):
    """Some records of a file. Each is read and decoded whenever it is asked for."""

    def __init__(
        self, file: SpoolFile, numbers: Iterable[int], decode: Callable[[bytes], Item]
    ) -> None:
        self._file, self._numbers, self._decode = file, array("Q", numbers), decode

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, row: int) -> Item: ...
    @overload
    def __getitem__(self, row: slice) -> "Spool[Item]": ...
    def __getitem__(self, row: int | slice) -> "Item | Spool[Item]":
        if isinstance(row, slice):
            return self.picked(range(len(self))[row])
        return self._decode(self._file.read(self._numbers[row]))

    def picked(self, rows: Iterable[int]) -> "Spool[Item]":
        return Spool(self._file, (self._numbers[row] for row in rows), self._decode)
