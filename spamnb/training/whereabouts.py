"""Where a message lies at the moment of `learn`, which tells an earlier move from a later one."""

from collections.abc import Sequence

from spamnb.ledger import folders, places
from spamnb.ledger.database import Ledger
from spamnb.ledger.folders import KnownFolder
from spamnb.ledger.messages import Entry
from spamnb.scoring.verdict import HAM
from spamnb.stores import presence

_MOST_FOLDERS = 20


def labels_now(
    ledger: Ledger, entries: Sequence[Entry], classes: Sequence[str]
) -> dict[bytes, str]:
    """The label that the folders give each message, by digest, where that can be told.

    Only Junk and the folders of further classes are searched. Whatever is not there counts as ham.
    """
    known = {folder.id: folder for folder in folders.known(ledger)}
    searched = [
        folder
        for folder in known.values()
        if folder.label in classes
        and folder.label != HAM
        and not presence.is_saved_mail(folder.address)
    ]
    if not 0 < len(searched) <= _MOST_FOLDERS:
        return {}
    labels, old_places = {}, set()
    for entry in entries:
        sightings = places.sightings_of(ledger, entry.id)
        old_places |= {(folder, key) for folder, key, _ in sightings}
        # A junk mark, or Gmail's label, is not shown by the folder that the message lies in.
        if all(copy.label == known[folder].label for folder, _, copy in sightings):
            labels[entry.digest] = HAM
    digests = set(labels)
    for folder in searched:
        if (found := _search(ledger, folder, old_places, digests)) is None:
            return {}
        labels |= dict.fromkeys(found, folder.label)
    if not places.has_an_account(ledger):  # then a new message lies in folders that we do not know
        new = {entry.digest for entry in entries if not places.sightings_of(ledger, entry.id)}
        labels = {d: label for d, label in labels.items() if d not in new or label != HAM}
    return labels


def _search(
    ledger: Ledger, folder: KnownFolder, old_places: set[tuple[int, int]], digests: set[bytes]
) -> set[bytes] | None:
    seen = places.keys(ledger, folder.id)

    def may_hold(place_key: bytes) -> bool:
        key = places.hashed(place_key)
        return key not in seen or (folder.id, key) in old_places

    return presence.found_in(folder.address, may_hold, digests)
