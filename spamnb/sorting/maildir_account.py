"""An `Account` in a Maildir: with its folders inside the Inbox, or beside it as mbsync has them."""

import os
import time
from collections import Counter
from collections.abc import Sequence

from spamnb.errors import BadInputError
from spamnb.sorting.maildir_moves import MaildirMover
from spamnb.stores import maildir, names
from spamnb.stores.file_store import FileStore
from spamnb.stores.layout import plan_corpus
from spamnb.stores.mail_file import MailFile
from spamnb.stores.store import Place
from spamnb.stores.tree import Kind, Mailbox, listing

_POLL_SECONDS = 1
_SIGNS_OF_MBSYNC = (".uidvalidity", ".mbsyncstate", ".isyncuidmap.db")


def find_inbox(path: str) -> str | None:
    """The path itself if it is a Maildir, or else the Maildir in it that is named as an Inbox."""
    inboxes = (os.path.join(path, name) for name in listing(path)[1] if _names_an_inbox(name))
    return next(filter(maildir.is_maildir, (path, *inboxes)), None)


class MaildirAccount:
    def __init__(self, inbox: str) -> None:
        self.address = os.path.realpath(inbox)
        above, name = os.path.split(os.path.normpath(inbox))
        if name in (os.curdir, os.pardir):
            above, name = os.path.split(self.address)
        if names.role(name) in (names.JUNK, names.TRASH, names.SENT, names.DRAFTS):
            raise BadInputError(f"{inbox} is not an Inbox; give the folder that holds the account")
        self._path = self._root = inbox
        if _names_an_inbox(name) and _may_hold_junk(above or os.curdir) and not self._junk():
            self._root = above or os.curdir
        self._listed_at = self._changed_at()

    @property
    def store(self) -> FileStore:
        return FileStore(plan_corpus(self._root, needs_junk=False))

    def inbox(self) -> list[MailFile]:
        self._listed_at = self._changed_at()
        return self._files(next(box for box in self.store.folders() if box.address == self.address))

    def junk(self) -> list[MailFile]:
        junk = self._junk()
        return self._files(junk) if junk else []

    def move(self, places: Sequence[Place], to_junk: bool, by_user: bool = False) -> list[Place]:
        mover = MaildirMover(self._junk_path() if to_junk else self._path)
        in_maildirs = (place for place in places if maildir.around(os.path.dirname(place.source)))
        return [place for place in in_maildirs if mover.move(place.source)]

    def finish_moves(self) -> None:
        """A rename is never half done."""

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._changed_at() == self._listed_at and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def _junk(self) -> Mailbox | None:
        junk = [b for b in self.store.folders() if b.label == "spam" and b.kind is Kind.MAILDIR]
        return min(
            junk, key=lambda box: (len(box.lineage), box.lineage[-1] != "junk"), default=None
        )

    def _junk_path(self) -> str:
        if junk := self._junk():
            return junk.name
        # A new folder that is not synchronised would take the spam off the server.
        is_synchronised = any(os.path.exists(f"{self._path}/{sign}") for sign in _SIGNS_OF_MBSYNC)
        if is_synchronised or self._root != self._path:
            raise BadInputError(
                f"{self._root} has no Junk or Spam folder; make one, and have it synchronised too"
            )
        return os.path.join(self._path, ".Junk")

    def _files(self, folder: Mailbox) -> list[MailFile]:
        files = FileStore([folder]).places(folder, Counter())
        return sorted(files, key=lambda file: file.changed or 0)

    def _changed_at(self) -> list[int]:
        parts = (os.path.join(self._path, part) for part in ("new", "cur"))
        return [os.stat(part).st_mtime_ns for part in parts if os.path.isdir(part)]


def _may_hold_junk(path: str) -> bool:
    """Gmail's lies in a folder such as [Gmail]."""
    return any(names.role(name) == names.JUNK or name.startswith("[") for name in listing(path)[1])


def _names_an_inbox(name: str) -> bool:
    return names.is_role_name(name) and names.role(name) == names.INBOX
