"""From what a folder means and how a message is marked, to the message's standing."""

from collections.abc import Iterable
from typing import NamedTuple

from spamnb.stores.store import Standing

DELETED, DRAFT = "deleted", "draft"

_JUNK_KEYWORDS = {"junk", "$junk"}
_NOT_JUNK_KEYWORDS = {"nonjunk", "notjunk", "$notjunk", "$nonjunk"}


class Marks(NamedTuple):
    """What a mail program has noted about one message."""

    left_out: str | None = None
    """Why it is no mail to learn, such as DELETED."""
    read: bool = True
    replied: bool = False
    junk: bool | None = None
    """True for a junk mark, and False for a not-junk mark."""


class Rule(NamedTuple):
    """How the mail of one folder is taken."""

    label: str | None = None
    in_account: bool = False
    sent: bool = False
    inbox: bool = False
    """Nobody has checked its unread mail for spam yet."""
    all_marked_read: bool = False
    """Its program marks mail as read on downloading it."""
    takeout: bool = False
    """Each message's Gmail labels say which folder it was in."""
    skip: tuple[str, ...] = ()
    """The Gmail labels to leave out."""

    def standing(self, marks: Marks, delivered: float | None, since: float | None) -> Standing:
        label, overrules_junk = self.label, self.label == "spam" and marks.junk is False
        if label is not None and marks.junk:
            label = "spam"
        elif overrules_junk:
            label = "ham"
        read: bool | None = True
        if self.inbox and not marks.junk:
            read = None if marks.read and self.all_marked_read else marks.read
        mark = None if marks.junk is None else "spam" if marks.junk else "ham"
        # Thunderbird and Apple Mail mark as not junk whatever their own filter lets through.
        is_users_mark = mark is not None and read is not False and not overrules_junk
        vouched = is_users_mark or (marks.replied and label != "spam")
        return Standing(
            label, self.in_account, self.sent, read, vouched, delivered, since, mark, overrules_junk
        )


def junk_mark(keywords: Iterable[str]) -> bool | None:
    """Whether IMAP keywords say junk or not junk. Both together mean neither."""
    lowered = {keyword.lower() for keyword in keywords}
    junk, not_junk = bool(lowered & _JUNK_KEYWORDS), bool(lowered & _NOT_JUNK_KEYWORDS)
    return None if junk == not_junk else junk
