"""Signs that training has quietly stopped working, which even a run from cron reports."""

from collections import Counter
from collections.abc import Mapping, Sequence

from spamnb.ledger import folders
from spamnb.ledger.database import Ledger
from spamnb.ledger.folders import KnownFolder
from spamnb.scoring.verdict import SPAM
from spamnb.stores import presence

_LEAST_UNSTAMPED = 3
_LEAST_MISFILED = 5
# A thin Junk contradicts only a few times its own size, which may be a quarter of a folder of spam.
_TIMES_A_THIN_JUNK, _HIGH_SHARE, _TIMES_THE_USUAL = 1.5, 0.2, 4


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
    """The folders taken as ham of which the fit set aside most, or as much as a thin Junk allows."""
    set_aside = Counter(folders.ham_set_aside(ledger))
    read = [each for each in folders.known(ledger) if sizes.get(each.address)]
    junk = sum(sizes[each.address] for each in read if each.label == SPAM)
    shares = {
        each.address: set_aside[each.address] / sizes[each.address]
        for each in read
        if each.label != SPAM
    }
    ordinary = [address for address, share in shares.items() if share <= _HIGH_SHARE]
    # With nothing to compare it with, no share stands out.
    usual = 1.0
    if ordinary:
        usual = sum(set_aside[each] for each in ordinary) / sum(sizes[each] for each in ordinary)

    def stands_out(address: str) -> bool:
        junk_is_thin = set_aside[address] > _TIMES_A_THIN_JUNK * junk
        return junk_is_thin and shares[address] > max(_HIGH_SHARE, _TIMES_THE_USUAL * usual)

    return [
        address
        for address, share in shares.items()
        if set_aside[address] >= _LEAST_MISFILED and (share > 0.5 or stands_out(address))
    ]
