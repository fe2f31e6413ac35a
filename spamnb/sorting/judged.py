"""Which messages `sort` has left in an Inbox, so that it need not fetch them on every run.

It is only a cache: a file of pairs of hashes, of a place's key and of the model that judged it.
"""

import os
from collections.abc import Sequence
from contextlib import suppress

from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from spamnb.private_files import replacing
from spamnb.stores.store import Place

_HASH_BYTES = 8
# Models change often, and providers limit downloads, so only this much gets a second opinion.
_BYTES_JUDGED_AGAIN = 32 << 20


class Judged:
    def __init__(self, model: str, account: str, judge: str) -> None:
        """`judge` changes whenever a verdict could."""
        self._model, self._judge = model, xxh3_64_digest(judge.encode())
        self._path = os.path.join(model, f"judged-{xxh3_64_hexdigest(os.fsencode(account))}")
        self._saved = b""
        with suppress(OSError), open(self._path, "rb") as file:
            self._saved = file.read()
        hashes = [
            self._saved[start : start + _HASH_BYTES]
            for start in range(0, len(self._saved), _HASH_BYTES)
        ]
        self._judges = dict(zip(hashes[::2], hashes[1::2], strict=False))

    def due(self, places: Sequence[Place], thorough: bool) -> list[Place]:
        """Those never judged, and the newest (or, if `thorough`, all) that another model judged."""
        due, budget = [], _BYTES_JUDGED_AGAIN
        judges = [self._judges.get(_hashed(place)) for place in places]
        any_stale = any(judge not in (None, self._judge) for judge in judges)
        for place, judge in zip(reversed(places), reversed(judges), strict=True):
            if judge is None or (judge != self._judge and (thorough or budget > 0)):
                due.append(place)
            if any_stale and not thorough and budget > 0:
                budget -= place.size
        return due[::-1]

    def add(self, place: Place) -> None:
        self._judges[_hashed(place)] = self._judge

    def save(self, inbox: Sequence[Place]) -> None:
        """Forgets what has left the Inbox."""
        keys = (key for key in map(_hashed, inbox) if key in self._judges)
        content = b"".join(key + self._judges[key] for key in keys)
        if content != self._saved:
            with replacing(self._path, like=self._model) as file:
                file.write(content)


def _hashed(place: Place) -> bytes:
    return xxh3_64_digest(place.key)
