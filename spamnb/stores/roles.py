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


def folder_use(lineage: Sequence[str], classes: Mapping[str, str] = {}) -> Use:
    """`lineage` is as `names.levels` gives it. `classes` are found by their lower-case names."""
    roles = [names.role(name) for name in lineage]
    if label := classes.get(lineage[-1]):
        return Use(label, "named by --class")
    for role in (names.TRASH, names.DRAFTS):
        if role in roles:
            return Use(None, f"{role} folder")
    if roles[-1] == names.JUNK:
        return Use("spam", "junk folder")
    if names.JUNK in roles:
        return Use(None, "inside a junk folder; add it with --spam or --ham")
    if names.SENT in roles:
        return Use(SENT_LABEL, "not learned; names your correspondents")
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
