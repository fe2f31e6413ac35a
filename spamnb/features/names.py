"""From keys back to readable tokens, which only mail that holds them can give."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from spamnb.features.key_arrays import Keys, key_array

_BLOCK_MESSAGES = 512


def is_key(name: str) -> bool:
    """Whether `names_of` found no token for it."""
    return name.startswith("#")


def places_of(keys: Keys, tokens: Iterable[bytes]) -> NDArray[np.intp]:
    """Where each token's key is among `keys`, which rise, or -1."""
    wanted = key_array(tokens)
    if not len(keys):
        return np.full(len(wanted), -1)
    places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def names_of(keys: Keys, messages: Iterable[Sequence[bytes]]) -> list[str]:
    """For each of `keys`, which rise, its token in `messages`, or else the key: #0123456789ab."""
    names = [""] * len(keys)
    unnamed = np.append(np.ones(len(keys), bool), False)  # the last is for the place -1
    remaining = iter(messages)
    while unnamed.any() and (block := list(islice(remaining, _BLOCK_MESSAGES))):
        tokens = list(set(chain.from_iterable(block)))
        places = places_of(keys, tokens)
        for number in np.flatnonzero(unnamed[places]).tolist():
            names[places[number]] = tokens[number].decode()
        unnamed[places] = False
    for place in np.flatnonzero(unnamed).tolist():
        names[place] = f"#{keys[place]:012x}"
    return names
