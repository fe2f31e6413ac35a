"""Tokens as numbers, and a message's bag as the ledger keeps it: no words and no order."""

import struct
import sys
from collections import Counter
from collections.abc import Iterable, Mapping

from xxhash import xxh3_64_intdigest

from spamnb.features.measurements import NAMES, Measurements
from spamnb.features.tokenizer import Bag

# Among a million tokens, two share a key in one model out of 500. That costs them their own weights.
KEY_BITS = 48
KEY_MASK = (1 << KEY_BITS) - 1
KEY_BYTES = KEY_BITS // 8

# A packed bag is this head, then its distinct keys in rising order, then a REPEAT for each key that
# comes more than once.
HEAD = struct.Struct(f"<{len(NAMES)}IH")  # the measurements, and the number of keys
REPEAT = struct.Struct("<HH")  # the key's place, and its count
MOST_TOKENS = 0x7FFF  # so that counts fit a matrix's 16 bits


def token_key(token: bytes) -> int:
    return xxh3_64_intdigest(token) & KEY_MASK


def token_keys(tokens: Iterable[bytes]) -> list[int]:
    return [number & KEY_MASK for number in map(xxh3_64_intdigest, tokens)]


def pack(bag: Bag) -> bytes:
    tokens = bag.tokens()[:MOST_TOKENS]
    # NumPy is thrice as quick, but too large to load for the few messages of a correction.
    if "numpy" not in sys.modules:
        return pack_counts(Counter(token_keys(tokens)), bag.measurements)
    from spamnb.features.key_arrays import packed_keys_and_repeats

    return _packed(bag.measurements, *packed_keys_and_repeats(tokens))


def pack_counts(counts: Mapping[int, int], measurements: Measurements) -> bytes:
    """From each key's count."""
    keys = sorted(counts)
    repeats = [REPEAT.pack(place, counts[key]) for place, key in enumerate(keys) if counts[key] > 1]
    packed_keys = [key.to_bytes(KEY_BYTES, "little") for key in keys]
    return _packed(measurements, b"".join(packed_keys), b"".join(repeats))


def unpack_counts(packed: bytes) -> tuple[Counter[int], Measurements]:
    """The arguments of `pack_counts`."""
    *measurements, size = HEAD.unpack_from(packed)
    starts = range(HEAD.size, HEAD.size + size * KEY_BYTES, KEY_BYTES)
    keys = [int.from_bytes(packed[start : start + KEY_BYTES], "little") for start in starts]
    counts = Counter(keys)
    for place, count in REPEAT.iter_unpack(packed[starts.stop :]):
        counts[keys[place]] = count
    return counts, tuple(measurements)


def preference(packed: bytes) -> tuple[int, bytes]:
    """Copies of one message may differ in their route. The least by this key, the barest, counts."""
    return len(packed), packed


def _packed(measurements: Measurements, keys: bytes, repeats: bytes) -> bytes:
    return b"".join((HEAD.pack(*measurements, len(keys) // KEY_BYTES), keys, repeats))
