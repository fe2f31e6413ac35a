"""Tokens as numbers, and a message's bag as the ledger keeps it: no words and no order."""

import struct
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from xxhash import xxh3_64_intdigest

from spamnb.features.measurements import NAMES, Measurements
from spamnb.features.tokenizer import Bag

# Among a million tokens, two share a key in one model out of 500. That costs them their own weights.
KEY_BITS = 48
KEY_MASK = (1 << KEY_BITS) - 1
KEY_BYTES = KEY_BITS // 8

# A packed bag is the measurements, then an entry for each distinct token, in rising order.
# An entry is a byte that holds the count and the mark of a text's word, followed by the key.
MEASUREMENTS = struct.Struct(f"<{len(NAMES)}I")
ENTRY_BYTES = 1 + KEY_BYTES
IS_WORD = 0x80
MOST_COUNT = 0x7F  # a commoner token takes several entries


def token_key(token: bytes) -> int:
    return xxh3_64_intdigest(token) & KEY_MASK


def token_keys(tokens: Iterable[bytes]) -> list[int]:
    return [number & KEY_MASK for number in map(xxh3_64_intdigest, tokens)]


def pack(bag: Bag) -> bytes:
    # NumPy is thrice as quick, but too large to load for the few messages of a correction.
    if "numpy" in sys.modules and (entries := _entries_by_numpy(bag)) is not None:
        return MEASUREMENTS.pack(*bag.measurements) + entries
    return pack_counts(
        Counter(token_keys(bag.marks)), Counter(token_keys(bag.words)), bag.measurements
    )


def pack_counts(marks: dict[int, int], words: dict[int, int], measurements: Measurements) -> bytes:
    """From each key's count."""
    entries = sorted([*_entries(marks, 0), *_entries(words, IS_WORD)])
    return MEASUREMENTS.pack(*measurements) + _narrowed(struct.pack(f"<{len(entries)}Q", *entries))


def unpack_counts(packed: bytes) -> tuple[Counter[int], Counter[int], Measurements]:
    """The arguments of `pack_counts`."""
    marks: Counter[int] = Counter()
    words: Counter[int] = Counter()
    for at in range(MEASUREMENTS.size, len(packed), ENTRY_BYTES):
        key = int.from_bytes(packed[at + 1 : at + ENTRY_BYTES], "little")
        (words if packed[at] & IS_WORD else marks)[key] += packed[at] & MOST_COUNT
    return marks, words, MEASUREMENTS.unpack_from(packed)


def preference(packed: bytes) -> tuple[int, bytes]:
    """Copies of one message may differ in their route. The least by this key, the barest, counts."""
    return len(packed), packed


def _entries(counts: dict[int, int], kind: int) -> Iterator[int]:
    for key, count in counts.items():
        while count > MOST_COUNT:
            yield key << 8 | kind | MOST_COUNT
            count -= MOST_COUNT
        yield key << 8 | kind | count


def _entries_by_numpy(bag: Bag) -> bytearray | None:
    """None if a token needs several entries."""
    import numpy as np

    tokens = bag.tokens()
    entries = np.fromiter(map(xxh3_64_intdigest, tokens), "<u8", len(tokens))
    entries &= KEY_MASK
    entries <<= 8
    entries[len(bag.marks) :] |= IS_WORD
    entries.sort()
    is_edge = np.ones(len(entries) + 1, bool)
    np.not_equal(entries[1:], entries[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    counts = (edges[1:] - edges[:-1]).view(np.uint64)
    if counts.max(initial=0) > MOST_COUNT:
        return None
    return _narrowed((entries[edges[:-1]] | counts).tobytes())


def _narrowed(entries: bytes) -> bytearray:
    """Without the eighth byte of each, which is zero."""
    data = bytearray(entries)
    del data[ENTRY_BYTES::8]
    return data
