"""Tokens straight to arrays of keys, for bulk work. A single message is not worth NumPy's import."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_digest

from spamnb.features.keys import KEY_BYTES, KEY_MASK

Keys = NDArray[np.uint64]

_MASK = np.uint64(KEY_MASK)
_DIGEST, _PACKED_KEY = np.dtype(">u8"), np.dtype(f"V{KEY_BYTES}")


def key_array(tokens: Iterable[bytes]) -> Keys:
    """Each `token_key`, in order."""
    keys: Keys = np.frombuffer(b"".join(map(xxh3_64_digest, tokens)), _DIGEST) & _MASK
    return keys


def distinct_keys(tokens: Iterable[bytes]) -> Keys:
    """In rising order. `np.unique` takes thrice as long on one message's."""
    keys, is_edge = _sorted_runs(tokens)
    return keys[is_edge[:-1]]


def packed_keys_and_repeats(tokens: Iterable[bytes]) -> tuple[bytes, bytes]:
    """The two parts of a packed bag that follow its head."""
    keys, is_edge = _sorted_runs(tokens)
    edges = is_edge.nonzero()[0]
    counts = edges[1:] - edges[:-1]
    places = (counts > 1).nonzero()[0]
    repeats = (places | counts[places] << 16).astype("<u4")
    distinct = keys[edges[:-1]].astype("<u8", copy=False)
    low_bytes = np.ndarray(len(distinct), _PACKED_KEY, distinct, 0, distinct.strides)
    return low_bytes.tobytes(), repeats.tobytes()


def _sorted_runs(tokens: Iterable[bytes]) -> tuple[Keys, NDArray[np.bool_]]:
    """The sorted keys, and whether a run of equal ones starts or ends before each, and after all."""
    keys = key_array(tokens)
    keys.sort()
    is_edge = np.empty(len(keys) + 1, bool)
    is_edge[0] = is_edge[-1] = True
    np.not_equal(keys[1:], keys[:-1], is_edge[1:-1])
    return keys, is_edge
