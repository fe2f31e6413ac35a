"""Signs that training has quietly stopped working, which even a run from cron reports."""

from collections.abc import Mapping, Sequence

from spamnb.ledger import folders
from spamnb.ledger.database import Ledger
from spamnb.ledger.folders import KnownFolder
from spamnb.stores import presence

_LEAST_UNSTAMPED = 3
_LEAST_MISFILED = 5


def drop_vanished(ledger: Ledger, listed: Sequence[KnownFolder]) -> list[str]:
    """Drop the folders that are gone. Returns those that used to be read with the listed ones."""
    runs, addresses = {folder.run for folder in listed}, {folder.address for folder in listed}
    numbers = {folder.id for folder in listed}
    lists_a_server = any(folder.bookmark is not None for folder in listed)
    vanished = []
    for folder in folders.known(ledger):
        if folder.id in numbers:
            continue
        if folder.bookmark is None:
            is_gone = presence.exists(folder.address) is False
        else:
            is_gone = lists_a_server and folder.run in runs
        if is_gone and folder.run in runs and folder.address not in addresses:
            vanished.append(folder.address)
        if is_gone or folder.address in addresses:  # then it has another label now
            folders.drop(ledger, folder)
    return vanished


def newly_unstamped(ledger: Ledger, verdicts: set[str | None]) -> int:
    """How much mail has come without our header since the last with one. Said once.

    `verdicts` are those of the mail that this run read.
    """
    if any(verdicts):
        folders.note_last_stamped(ledger)
    if verdicts != {None}:
        return 0
    last, count = folders.unstamped_since(ledger)
    if count < _LEAST_UNSTAMPED or ledger.fact("unstamped since") == last:
        return 0
    ledger.set_fact("unstamped since", last)
    return count


def mostly_spam(ledger: Ledger, sizes: Mapping[str, int]) -> list[str]:
    """The folders of which the fit would not take most for ham."""
    return [
        address
        for address, count in folders.ham_set_aside(ledger).items()
        if count >= _LEAST_MISFILED and 2 * count > sizes[address]
    ]
