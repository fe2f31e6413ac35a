"""What each folder on a server is taken as: by its attributes, and else by its name."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spamnb.errors import UnavailableError
from spamnb.stores import names
from spamnb.stores.imap.connection import Connection
from spamnb.stores.marks import Rule
from spamnb.stores.roles import BY_SKIP, UNLABELLED, Use, folder_use

INBOX = "INBOX"

_ROLES = {
    b"\\junk": names.JUNK,
    b"\\trash": names.TRASH,
    b"\\drafts": names.DRAFTS,
    b"\\sent": names.SENT,
    b"\\all": names.ALL,
    b"\\flagged": names.ALL,
    b"\\important": names.ALL,
    b"\\archive": names.ARCHIVE,
}
_HOLDS_NO_MAIL = {b"\\noselect", b"\\nonexistent"}
# Gmail's folders are labels, so one of them may show mail that is also unread in the Inbox, or sent.
_GMAILS_FILED_MAIL = "X-GM-RAW", "-in:inbox -in:sent -in:drafts -in:chats"


class ImapFolder(NamedTuple):
    connection: Connection
    mailbox: str
    """Its name on the server."""
    label: str | None = None
    note: str = ""
    rule: Rule = Rule()
    criteria: Sequence[str] = ()
    """For SEARCH, if only some of its messages count."""
    announced_as_junk: bool = False

    @property
    def name(self) -> str:
        return self.connection.url.of_folder(self.mailbox)

    @property
    def address(self) -> str:
        return self.name

    @property
    def messages(self) -> int | None:
        """For the listing."""
        try:
            with self.connection.talking() as client:
                return int(client.folder_status(self.mailbox, ["MESSAGES"])[b"MESSAGES"])
        except UnavailableError:
            return None

    def taken_as(self, use: Use, in_account: bool = True) -> "ImapFolder":
        label = None if use.sent or use.label == UNLABELLED else use.label
        rule = Rule(label, in_account, use.sent, use.inbox)
        return self._replace(label=use.label, note=use.note, rule=rule)


def list_folders(
    connection: Connection, classes: Sequence[str] = (), skip: Sequence[str] = ()
) -> list[ImapFolder]:
    """Every folder that can hold mail, the Inbox first."""
    with connection.talking() as client:
        listed = client.list_folders()
    attributes = {name: {flag.lower() for flag in flags} for flags, _, name in listed}
    by_lower_case = {name.lower(): name for name in classes}
    foreign, is_gmail = _other_peoples_prefixes(connection), connection.offers("X-GM-EXT-1")
    folders = []
    for _, delimiter, name in listed:
        if attributes[name] & _HOLDS_NO_MAIL:
            continue
        separator = delimiter.decode() if delimiter else "/"
        lineage = names.levels(name.replace(separator, "/"))
        if name.startswith(foreign):
            use = Use(None, "shared by someone else; add it with --spam or --ham")
        elif names.is_skipped(lineage, skip):
            use = Use(None, BY_SKIP)
        elif lineage[-1] in by_lower_case:
            use = folder_use(lineage, by_lower_case)
        elif is_gmail and b"\\all" in attributes[name]:
            use = Use("ham", "archive")
        else:
            use = folder_use(_by_attributes(name, separator, attributes), by_lower_case)
        folder = ImapFolder(
            connection,
            server_spelling(name),
            criteria=_GMAILS_FILED_MAIL
            if is_gmail and use.label == "ham" and not use.inbox
            else (),
            announced_as_junk=b"\\junk" in attributes[name],
        )
        folders.append(folder.taken_as(use))
    return sorted(folders, key=lambda folder: (folder.mailbox != INBOX, folder.mailbox))


def junk_among(folders: Sequence[ImapFolder]) -> ImapFolder | None:
    """The folder that spam should go to."""
    junk = [folder for folder in folders if folder.label == "spam"]
    return min(junk, key=lambda one: (not one.announced_as_junk, len(one.mailbox)), default=None)


def create_junk(connection: Connection) -> None:
    with connection.talking() as client:
        personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
        name = (personal[0][0] if personal else "") + "Junk"
        client.create_folder(name)
        client.subscribe_folder(name)


def server_spelling(name: str) -> str:
    """INBOX is the one name whose letter case does not matter."""
    return INBOX if name.upper() == INBOX else name


def _by_attributes(name: str, separator: str, attributes: Mapping[str, set[bytes]]) -> list[str]:
    """The folder's lineage, with a role's usual name for each folder that announces a role."""
    parts = name.split(separator)
    lineage: list[str] = []
    for depth, part in enumerate(parts, 1):
        announced = attributes.get(separator.join(parts[:depth]), set())
        if role := next((_ROLES[flag] for flag in _ROLES if flag in announced), None):
            lineage = [*names.levels(names.names_of(role)[0])]
        else:
            lineage += names.levels(part)
    return lineage


def _other_peoples_prefixes(connection: Connection) -> tuple[str, ...]:
    with connection.talking() as client:
        if not client.has_capability("NAMESPACE"):
            return ()
        _, other_users, shared = client.namespace()
    return tuple(prefix for prefix, _ in (*(other_users or ()), *(shared or ())) if prefix)
