"""The file of tables that scoring reads. docs/model.md gives the format.

A reader fetches only the buckets that its tokens fall in, so a delivery costs the same whatever
the model's size. It uses pread, as a mapping would count whole runs of pages against its memory.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from struct import Struct, error

from xxhash import xxh3_64, xxh3_64_intdigest

from spamnb.errors import DamagedModelError, NewerModelError
from spamnb.features.keys import KEY_BYTES, KEY_MASK

FORMAT = 2

_MAGIC = b"spamnb tables\n"
# Magic, format, the checksum of all that follows it, that of the index, then the index's sizes.
_HEADER = Struct("<14sHQQIHH")
_CHECKED_FROM = 24
_BUCKET = Struct("<III")  # its first record, its checksum, and the next bucket's first record
_RECORDS_A_BUCKET = 32
_CHECKED_WHOLE_BELOW = 1 << 20
_CHUNK = 1 << 20


def refuse_newer(name: str, version: int) -> None:
    """The tables, the ledger and exports share one format number."""
    if version > FORMAT:
        raise NewerModelError(
            f"{name} has format {version} and this spamnb reads up to {FORMAT}; upgrade spamnb"
        )


def is_tables_file(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def records_of(keys: Iterable[int], columns: Sequence[Iterable[float]]) -> list[bytes]:
    """Each key with its row of numbers, as the file holds them."""
    return list(map(Struct(f"<Q{len(columns)}d").pack, keys, *columns))


def encode_tables(
    facts: Mapping[str, str], keys: Iterable[int], columns: Sequence[Iterable[float]]
) -> bytes:
    return encode_records(facts, records_of(keys, columns), len(columns))


def encode_records(facts: Mapping[str, str], records: list[bytes], width: int) -> bytes:
    from bisect import bisect_left

    records = sorted(records)
    bits = (len(records) // _RECORDS_A_BUCKET).bit_length()
    firsts = [bisect_left(records, (n << 64 - bits).to_bytes(8)) for n in range(1 << bits)]
    buckets = [b"".join(records[a:b]) for a, b in zip(firsts, [*firsts[1:], None], strict=True)]
    directory = [
        n for pair in zip(firsts, map(_bucket_checksum, buckets), strict=True) for n in pair
    ]
    text = "".join(f"{name}={value}\n" for name, value in facts.items()).encode()
    index = text + Struct(f"<{len(directory) + 1}I").pack(*directory, len(records))
    sizes = (len(text), bits, width)
    head = _HEADER.pack(_MAGIC, FORMAT, 0, _index_checksum(index, sizes), *sizes)
    checked = b"".join([head[_CHECKED_FROM:], index, *buckets])
    return (
        _HEADER.pack(_MAGIC, FORMAT, xxh3_64_intdigest(checked), 0, 0, 0, 0)[:_CHECKED_FROM]
        + checked
    )


class Tables:
    """Rows of numbers by token, and named facts. Whatever is read is checked first."""

    def __init__(self, read: Callable[[int, int], bytes], size: int, name: str) -> None:
        self._read, self._size, self._name = read, size, name
        try:
            magic, self.format, self.checksum, index_checksum, *sizes = _HEADER.unpack(
                read(_HEADER.size, 0)
            )
        except error:
            raise self._damaged() from None
        if magic == _MAGIC:
            refuse_newer(name, self.format)
        text_size, bits, self.width = sizes
        self._start = _HEADER.size + text_size + (8 << bits) + 4
        if magic != _MAGIC or not self.format or self._start > size:
            raise self._damaged()
        index = read(self._start - _HEADER.size, _HEADER.size)
        if _index_checksum(index, sizes) != index_checksum:
            raise self._damaged()
        self.facts = dict(line.split("=", 1) for line in index[:text_size].decode().splitlines())
        self._directory, self._shift, self._row = (
            index[text_size:],
            64 - bits,
            Struct(f"<{self.width}d"),
        )
        self._record_size = 8 + self._row.size
        if self._start + int.from_bytes(index[-4:], "little") * self._record_size != size:
            raise self._damaged()
        if size < _CHECKED_WHOLE_BELOW:
            self.verify()

    @classmethod
    def open(cls, path: str) -> "Tables":
        """Holds the file open, so that a writer's rename does not disturb it."""
        file = _OpenFile(path)
        return cls(file.read, os.fstat(file.descriptor).st_size, path)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Tables":
        return cls(lambda size, offset: data[offset : offset + size], len(data), "the model")

    def row_at(self, number: int) -> tuple[float, ...] | None:
        key = number.to_bytes(8, "little")
        first, checksum, end = _BUCKET.unpack_from(
            self._directory, 8 * (int.from_bytes(key) >> self._shift)
        )
        bucket = self._read(
            (end - first) * self._record_size, self._start + first * self._record_size
        )
        if _bucket_checksum(bucket) != checksum:
            raise self._damaged()
        at = bucket.find(key[:KEY_BYTES])  # format 1 has two more bytes of each hash
        return None if at < 0 else self._row.unpack_from(bucket, at + 8)

    def rows(self) -> dict[int, list[float]]:
        """Every row, by its `token_key`."""
        return {
            key & KEY_MASK: row
            for key, *row in Struct(f"<Q{self.width}d").iter_unpack(self.records())
        }

    def records(self) -> bytes:
        self.verify()
        return self._read(self._size - self._start, self._start)

    @property
    def row_count(self) -> int:
        return int.from_bytes(self._directory[-4:], "little")

    def verify(self) -> None:
        state = xxh3_64()
        for offset in range(_CHECKED_FROM, self._size, _CHUNK):
            state.update(self._read(_CHUNK, offset))
        if state.intdigest() != self.checksum:
            raise self._damaged()

    def _damaged(self) -> DamagedModelError:
        return DamagedModelError(f"{self._name} is damaged; run `spamnb train` to rebuild it")


class _OpenFile:
    """Closed when the last scorer that reads it is gone."""

    def __init__(self, path: str) -> None:
        self.descriptor = -1
        self.descriptor = os.open(path, os.O_RDONLY)

    def read(self, size: int, offset: int) -> bytes:
        return os.pread(self.descriptor, size, offset)

    def __del__(self, close: Callable[[int], None] = os.close) -> None:
        if self.descriptor >= 0:
            close(self.descriptor)


def _bucket_checksum(bucket: bytes) -> int:
    return xxh3_64_intdigest(bucket) & 0xFFFFFFFF


def _index_checksum(index: bytes, sizes: Iterable[int]) -> int:
    return xxh3_64_intdigest(b"%d %d %d " % tuple(sizes) + index)
