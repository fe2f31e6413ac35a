"""What sorting needs of an account: an Inbox, a junk folder, and a way between them."""

import os
from collections.abc import Sequence
from typing import Protocol

from spamnb.errors import BadInputError
from spamnb.sorting.maildir_account import MaildirAccount, find_inbox
from spamnb.stores.imap.secret import Secret
from spamnb.stores.imap.url import is_url, parse_url
from spamnb.stores.marks import Marks
from spamnb.stores.store import Place, Store
from spamnb.stores.tree import stat_input


class Filed(Place, Protocol):
    """A place that holds one message."""

    @property
    def marks(self) -> Marks | None: ...


class Account(Protocol):
    @property
    def address(self) -> str:
        """The same however the account was named."""

    @property
    def store(self) -> Store: ...

    def inbox(self) -> Sequence[Filed]:
        """Without deleted mail and drafts, in the order that it came into the folder."""

    def junk(self) -> Sequence[Filed]:
        """Likewise. Empty if there is no junk folder yet."""

    def move(
        self, places: Sequence[Place], to_junk: bool, by_user: bool = False
    ) -> Sequence[Place]:
        """From one folder to Junk, or to the Inbox. Returns those that were still there to move."""

    def finish_moves(self) -> None:
        """Complete or take back what a killed run left half done."""

    def wait(self, seconds: float) -> None:
        """Return when the Inbox may have changed since `inbox`, or the time is up."""


def open_account(name: str, secret: Secret) -> Account | None:
    """None for mail that is neither in a Maildir nor on a server."""
    if is_url(name):
        from spamnb.sorting.imap_account import ImapAccount

        return ImapAccount(parse_url(name), secret)
    stat_input(name)
    inbox = find_inbox(name)
    return MaildirAccount(inbox) if inbox else None


def cannot_be_sorted(path: str) -> BadInputError:
    what = "holds no Inbox that is a Maildir" if os.path.isdir(path) else "is a file, not a Maildir"
    return BadInputError(
        f"{path} {what}, and an mbox cannot be sorted without rewriting it; give a Maildir or "
        "the account's imaps:// URL, or filter at delivery (`spamnb recipe procmail`)"
    )
