"""Move messages so that a kill or a dropped line at any point loses and doubles nothing.

A message gets a keyword before it is moved, and loses it afterwards. Without MOVE, a move is a
COPY and then the removal of the original. An original is removed only if it bears the keyword
and the target folder holds the same bytes under that keyword too. So `finish` is both the second
half of such a move and the repair of one that was cut short.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256

from spamnb.stores.imap.download import download
from spamnb.stores.imap.errors import RefusedError
from spamnb.stores.imap.folders import ImapFolder
from spamnb.stores.imap.listing import ImapPlace, Listing

_UIDS_A_COMMAND = 500


class Mover:
    """Moves messages into one folder."""

    def __init__(self, target: ImapFolder, keyword: str) -> None:
        self._target, self._keyword = target, keyword

    def move(self, places: Sequence[ImapPlace], by_user: bool) -> list[ImapPlace]:
        """Takes places of one listing, and returns those that were still there to move.

        The user's own move goes without the keyword if it can, so that the server learns from it.
        """
        listing = places[0].listing
        connection = listing.folder.connection
        live = listing.search("UNDELETED")
        present = [place for place in places if place.uid in live]
        listing.select(writable=True)
        has_move = connection.offers("MOVE")
        if not has_move and not connection.takes_keywords:
            raise RefusedError(
                f"{connection.url.host} has neither MOVE nor keywords, so mail cannot be moved "
                "safely; synchronise it to a Maildir with mbsync, and sort that"
            )
        with_keyword = connection.takes_keywords and not (by_user and has_move)
        try:
            with connection.talking() as client:
                for uids in _in_chunks(present):
                    if with_keyword:
                        client.add_flags(uids, [self._keyword], silent=True)
                    (client.move if has_move else client.copy)(uids, self._target.mailbox)
        except RefusedError:
            self.finish([listing.folder])
            raise
        self.finish([listing.folder])
        return present

    def finish(self, sources: Sequence[ImapFolder]) -> None:
        """Remove the originals of what was copied from these folders, and then every keyword."""
        copies = self._marked(self._target)
        for source in sources:
            originals = self._marked(source)
            self._remove(self._with_twins(originals, copies))
            self._unmark(originals)
        self._unmark(copies)

    def _marked(self, folder: ImapFolder) -> list[ImapPlace]:
        return Listing(folder, ["KEYWORD", self._keyword]).places()

    def _with_twins(self, originals: list[ImapPlace], copies: list[ImapPlace]) -> list[ImapPlace]:
        """The originals for each of which there is a copy that the user has not deleted."""
        if not originals or not copies:
            return []
        live = copies[0].listing.search("UNDELETED")
        spare = Counter(sum_ for copy, sum_ in self._checksums(copies) if copy.uid in live)
        found = []
        for original, checksum in self._checksums(originals):
            if spare[checksum]:
                spare[checksum] -= 1
                found.append(original)
        return found

    def _checksums(self, places: list[ImapPlace]) -> Iterator[tuple[ImapPlace, bytes]]:
        for place, raw in download(places):
            if isinstance(raw, bytes):
                yield place, sha256(raw).digest()

    def _remove(self, places: list[ImapPlace]) -> None:
        """Without UIDPLUS they stay, flagged as deleted: EXPUNGE would take the user's too."""
        for uids in _in_chunks(places):
            listing = places[0].listing
            listing.select(writable=True)
            with listing.folder.connection.talking() as client:
                client.add_flags(uids, [r"\Deleted"], silent=True)
                if client.has_capability("UIDPLUS"):
                    client.uid_expunge(uids)

    def _unmark(self, places: list[ImapPlace]) -> None:
        """Those that are gone are left out, as some servers refuse a UID that they lack."""
        if not places:
            return
        listing = places[0].listing
        marked = listing.search("KEYWORD", self._keyword)
        for uids in _in_chunks([place for place in places if place.uid in marked]):
            listing.select(writable=True)
            with listing.folder.connection.talking() as client:
                client.remove_flags(uids, [self._keyword], silent=True)


def _in_chunks(places: Sequence[ImapPlace]) -> Iterator[list[int]]:
    """UIDs for one command each, and never none."""
    for start in range(0, len(places), _UIDS_A_COMMAND):
        yield [place.uid for place in places[start : start + _UIDS_A_COMMAND]]
