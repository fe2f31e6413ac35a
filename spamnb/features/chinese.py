"""A quick way to the pairs of letters that `folding` gives for undisguised Chinese."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from operator import itemgetter

FIRST_BYTES = bytes(range(0xE4, 0xEA))
_LETTER_BYTES = 3
_LONGEST_CHUNK = 1200  # bytes
# In UTF-8: a run of the common ideographs U+4E00 to U+9FFF, then any of 、。！（），：；？
_RUN = rb"""
    ( (?: [\xe5-\xe9] [\xe5-\xe9\x80-\xbf]++ | \xe4 [\xb8-\xbf] . )++ )
    (?: \xe3\x80 [\x81\x82] | \xef\xbc [\x81\x88\x89\x8c\x9a\x9b\x9f] )*+
    """


def chinese_pairs(chunk: bytes) -> list[bytes]:
    """Nothing, unless the chunk holds only common ideographs and their punctuation."""
    if len(chunk) > _LONGEST_CHUNK:
        return []
    pairs: list[bytes] = []
    at = 0
    while at < len(chunk):
        if not (found := _compiled_run().match(chunk, at)):
            return []
        run, at = found[1], found.end()
        pairs += _pair_cutter(len(run))(run) if len(run) > 2 * _LETTER_BYTES else [run]
    return pairs


@cache
def _compiled_run() -> re.Pattern[bytes]:
    """On first use, as most mail has no Chinese."""
    return re.compile(_RUN, re.VERBOSE)


@lru_cache(maxsize=128)
def _pair_cutter(size: int) -> Callable[[bytes], tuple[bytes, ...]]:
    starts = range(0, size - _LETTER_BYTES, _LETTER_BYTES)
    return itemgetter(*[slice(start, start + 2 * _LETTER_BYTES) for start in starts])
