"""Number the distinct keys in a stream of them: a hash table whose every step is on arrays."""

import numpy as np
from numpy.typing import NDArray

from spamnb.features.key_arrays import Keys

Numbers = NDArray[np.int32]

_FIRST_SLOTS = 1 << 16
_SLOTS_A_KEY = 2  # at least, which keeps the runs of full slots short
_EMPTY = -1


class Vocabulary:
    """Keys are hashes, so their low bits choose a slot. A full slot passes a key on to the next."""

    def __init__(self) -> None:
        self._size = 0
        self._slots: Numbers = np.full(_FIRST_SLOTS, _EMPTY, np.int32)
        self._keys: Keys = np.zeros(_FIRST_SLOTS // _SLOTS_A_KEY, np.uint64)

    @property
    def keys(self) -> Keys:
        """By number."""
        return self._keys[: self._size]

    def numbers(self, keys: Keys) -> Numbers:
        """Each key's number. New keys get the next free ones."""
        if self._size + len(keys) > len(self._keys):
            self._grow(self._size + len(keys))
        last = len(self._slots) - 1
        slots = keys.view(np.int64) & last
        numbers = self._numbers_at(slots, keys)
        astray = np.flatnonzero(self._keys.take(numbers) != keys)
        while len(astray):
            slots[astray] = moved = (slots[astray] + 1) & last
            numbers[astray] = found = self._numbers_at(moved, keys[astray])
            astray = astray[self._keys.take(found) != keys[astray]]
        return numbers

    def _numbers_at(self, slots: NDArray[np.int64], keys: Keys) -> Numbers:
        """What the slots hold, once each empty one has taken one of the keys that ask for it."""
        numbers = self._slots.take(slots)
        asking = np.flatnonzero(numbers == _EMPTY)
        wanted = slots[asking]
        self._slots[wanted] = asking  # of several, the last stays
        winners = asking[self._slots[wanted] == asking]
        new = np.arange(self._size, self._size + len(winners))
        self._slots[slots[winners]], self._keys[new] = new, keys[winners]
        self._size += len(winners)
        numbers[asking] = self._slots[wanted]
        return numbers

    def _grow(self, least: int) -> None:
        """The keys keep their numbers."""
        keys, size = self.keys, 1 << least.bit_length()
        self._keys = np.zeros(size, np.uint64)
        self._keys[: len(keys)] = keys
        self._slots = np.full(size * _SLOTS_A_KEY, _EMPTY, np.int32)
        last = len(self._slots) - 1
        numbers, slots = np.arange(len(keys), dtype=np.int32), keys.view(np.int64) & last
        while len(numbers):
            free = self._slots[slots] == _EMPTY
            self._slots[slots[free]] = numbers[free]
            left = self._slots[slots] != numbers
            numbers, slots = numbers[left], (slots[left] + 1) & last
