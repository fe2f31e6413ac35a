"""Tokens as numbers, and a message's bag as the ledger keeps it: no words and no order."""

from collections import Counter
from collections.abc import Iterable, Iterator
from struct import Struct

from xxhash import xxh3_64_intdigest

from spamnb.features.measurements import NAMES, Measurements
from spamnb.features.tokenizer import Bag

# Among a million tokens, two share a key in one model out of 500. That costs them their own weights.
KEY_BITS = 48
KEY_MASK = (1 << KEY_BITS) - 1
KEY_BYTES = KEY_BITS // 8

# A packed bag is the measurements, then an entry for each distinct token, in rising order.
# An entry is a byte that holds the count and the mark of a text's word, followed by the key.
MEASUREMENTS = Struct(f"<{len(NAMES)}I")
ENTRY_BYTES = 1 + KEY_BYTES
IS_WORD = 0x80
MOST_COUNT = 0x7F  # a commoner token takes several entries


def token_key(token: bytes) -> int:
    return xxh3_64_intdigest(token) & KEY_MASK


def token_keys(tokens: Iterable[bytes]) -> list[int]:
    return [number & KEY_MASK for number in map(xxh3_64_intdigest, tokens)]


def pack(bag: Bag) -> bytes:
    return pack_counts(
        Counter(token_keys(bag.marks)), Counter(token_keys(bag.words)), bag.measurements
    )


def pack_counts(marks: dict[int, int], words: dict[int, int], measurements: Measurements) -> bytes:
    """From each key's count."""
    entries = sorted([*_entries(marks, 0), *_entries(words, IS_WORD)])
    data = bytearray(Struct(f"<{len(entries)}Q").pack(*entries))
    del data[ENTRY_BYTES::8]  # the eighth byte of each is zero
    return MEASUREMENTS.pack(*measurements) + data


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
