"""What a folder of an account is taken as, on disk or on a server."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spamnb.stores import names

SENT_LABEL, UNLABELLED = "sent", "unlabelled"  # in the listing, for folders that give no class
BY_SKIP = "named by --skip"

_GMAILS_OWN = ("[gmail]", "[google mail]")


class Use(NamedTuple):
    label: str | None
    """None if the folder is left out."""
    note: str
    inbox: bool = False
    sent: bool = False


_SENT = Use(SENT_LABEL, "not learned; names your correspondents", sent=True)
_INSIDE_JUNK = Use(None, "inside a junk folder; add it with --spam or --ham")


def folder_use(lineage: Sequence[str], classes: Mapping[str, str] = {}) -> Use:
    """`lineage` is as `names.levels` gives it. `classes` are found by their lower-case names."""
    roles = [names.role(name) for name in lineage]
    if label := classes.get(lineage[-1]):
        return Use(label, "named by --class")
    if never := _never_learned(roles):
        return never
    if roles[-1] == names.JUNK:
        return Use("spam", "junk folder")
    if names.JUNK in roles:
        return _INSIDE_JUNK
    if names.SENT in roles:
        return _SENT
    if any(map(names.hints_at_junk, lineage)):
        return Use(None, "may hold spam; add it with --spam or --ham")
    if names.ALL in roles or (lineage[0] in _GMAILS_OWN and not roles[-1]):
        return Use(None, "shows the mail of other folders; add it with --ham")
    if label := next((classes[name] for name in reversed(lineage) if name in classes), None):
        return Use(label, "below a --class")
    if names.ARCHIVE in roles:
        return Use("ham", "archive")
    if roles[-1] == names.INBOX:
        return Use("ham", "inbox, without unread mail", inbox=True)
    return Use("ham", "your own folder")


def use_below(shared: Use, lineage: Sequence[str], in_account: bool, subfolder: bool) -> Use:
    """A folder shares the use of a labelled one above it, unless its own name says otherwise.

    `subfolder` says that it is nested in a mailbox, and not in a mere directory.
    """
    roles = [names.role(name) for name in lineage]
    if never := _never_learned(roles):
        return never
    if shared.label == "spam":
        if names.SENT in roles:
            return Use(None, "sent folder")
        return _INSIDE_JUNK if subfolder and roles[-1] != names.JUNK else shared
    if names.JUNK in roles:
        return Use(None, "junk folder; add it with --spam")
    if names.SENT in roles:
        return _SENT
    if (in_account or subfolder) and (own := folder_use(lineage)).label is None:
        return own
    return shared


def _never_learned(roles: Sequence[str | None]) -> Use | None:
    found = (Use(None, f"{role} folder") for role in roles if role in (names.TRASH, names.DRAFTS))
    return next(found, None)
