"""Fetch whole messages, many to a round trip, without marking them read."""

from collections.abc import Iterable, Iterator

from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.stores.imap.connection import Connection
from spamnb.stores.imap.errors import RefusedError
from spamnb.stores.imap.listing import ImapPlace
from spamnb.stores.store import Skipped

_MESSAGES_A_FETCH = 250
_BYTES_A_FETCH = 8 << 20
_TOO_LARGE = Skipped(f"it is larger than {MAX_MESSAGE_BYTES >> 20} MiB", refused=True)
_GONE = Skipped("moved or deleted meanwhile", refused=False, try_again=True)
_WITHHELD = Skipped("the server would not hand it over", refused=True, try_again=True)


def download(places: Iterable[ImapPlace]) -> Iterator[tuple[ImapPlace, bytes | Skipped]]:
    """In order. The caller may use the connection between two messages."""
    for batch in _batches(places):
        uids = [place.uid for place in batch if place.size <= MAX_MESSAGE_BYTES]
        listing = batch[0].listing
        listing.select()
        bodies = _bodies(listing.folder.connection, uids)
        for place in batch:
            yield place, bodies.pop(place.uid, _TOO_LARGE)


def _batches(places: Iterable[ImapPlace]) -> Iterator[list[ImapPlace]]:
    batch: list[ImapPlace] = []
    size = 0
    for place in places:
        is_full = len(batch) == _MESSAGES_A_FETCH or size + place.size > _BYTES_A_FETCH
        if batch and (is_full or place.listing is not batch[0].listing):
            yield batch
            batch, size = [], 0
        batch.append(place)
        size += place.size
    if batch:
        yield batch


def _bodies(connection: Connection, uids: list[int]) -> dict[int, bytes | Skipped]:
    try:
        fetched = connection.fetch(uids, "BODY.PEEK[]")
    except RefusedError:
        # One message that the server cannot read must not hold up the others for ever.
        if len(uids) == 1:
            return {uids[0]: _WITHHELD}
        half = len(uids) // 2
        return _bodies(connection, uids[:half]) | _bodies(connection, uids[half:])
    bodies = {uid: fetched.get(uid, {}).get(b"BODY[]") for uid in uids}
    return {uid: _GONE if body is None else body for uid, body in bodies.items()}
