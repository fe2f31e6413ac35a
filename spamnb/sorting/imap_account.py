"""An `Account` on a server."""

import time
from collections.abc import Sequence
from typing import cast

from spamnb.errors import UsageError
from spamnb.stores.imap import keywords
from spamnb.stores.imap.connection import Connection
from spamnb.stores.imap.errors import RefusedError
from spamnb.stores.imap.folders import (
    INBOX,
    ImapFolder,
    create_junk,
    junk_among,
    list_folders,
    server_spelling,
)
from spamnb.stores.imap.listing import ImapPlace, Listing
from spamnb.stores.imap.moves import Mover
from spamnb.stores.imap.secret import Secret
from spamnb.stores.imap.store import ImapStore
from spamnb.stores.imap.url import Url
from spamnb.stores.roles import folder_use
from spamnb.stores.store import Place

_SECONDS_WITHOUT_IDLE = 15


class ImapAccount:
    """Connects when first used."""

    def __init__(self, url: Url, secret: Secret) -> None:
        if server_spelling(url.folder) not in ("", INBOX):
            raise UsageError(f"this takes a whole account, not one folder; give {url.account}")
        self.address = url.account
        self._connection = Connection(url, secret)
        self._inbox = ImapFolder(self._connection, INBOX).taken_as(folder_use([INBOX]))
        self._listed: list[ImapFolder] = []
        self._next_uid: int | None = None

    @property
    def store(self) -> ImapStore:
        return ImapStore(self._folders())

    def inbox(self) -> list[ImapPlace]:
        listing = Listing(self._inbox)
        self._next_uid = listing.next_uid
        return listing.places()

    def junk(self) -> list[ImapPlace]:
        junk = junk_among(self._folders())
        return Listing(junk).places() if junk else []

    def move(
        self, places: Sequence[Place], to_junk: bool, by_user: bool = False
    ) -> list[ImapPlace]:
        mover = self._junk_mover() if to_junk else Mover(self._inbox, keywords.TO_INBOX)
        return mover.move(cast("Sequence[ImapPlace]", places), by_user)

    def finish_moves(self) -> None:
        self._listed = []  # a long watch outlives a list of folders
        folders = [folder for folder in self._folders() if folder.label]
        if not (junk := junk_among(folders)):
            return
        # `review` moves mail from any folder, but with MOVE it leaves nothing half done.
        sources = [self._inbox, junk] if self._connection.offers("MOVE") else folders
        for target, keyword in ((junk, keywords.TO_JUNK), (self._inbox, keywords.TO_INBOX)):
            others = [folder for folder in sources if folder.mailbox != target.mailbox]
            Mover(target, keyword).finish(others)

    def wait(self, seconds: float) -> None:
        if self._connection.offers("IDLE"):
            self._connection.idle(INBOX, self._next_uid, seconds)
        else:
            time.sleep(min(seconds, _SECONDS_WITHOUT_IDLE))

    def _folders(self) -> list[ImapFolder]:
        self._listed = self._listed or list_folders(self._connection)
        return self._listed

    def _junk_mover(self) -> Mover:
        if not junk_among(self._folders()):
            create_junk(self._connection)
            self._listed = []
        if not (junk := junk_among(self._folders())):
            raise RefusedError(f"{self.address} has no junk folder; make one named Junk")
        return Mover(junk, keywords.TO_JUNK)
