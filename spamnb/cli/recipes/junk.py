"""Where procmail and maildrop put spam: in the folder that `train` reads, in its own format."""

import os
from collections.abc import Iterable

from spamnb.cli.recipes.rendering import Values
from spamnb.errors import UsageError
from spamnb.stores import compression, formats
from spamnb.stores.maildir import PARTS, is_maildir
from spamnb.stores.roles import folder_use
from spamnb.stores.tree import Kind, Mailbox, listing, mailboxes_under


def junk_values(agent: str, mail: str) -> Values:
    """`junk` is the folder. One of `mbox`, `mh` and `maildir`, the Maildir to create, is set."""
    if os.path.isfile(mail):
        raise UsageError(f"{mail} is one file; give --maildir the folder that holds your mailboxes")
    if _is_maildir_only_in_name(mail):
        raise UsageError(
            f"{mail} holds mbox files, but its empty cur, new and tmp make it a Maildir; "
            "remove those three with rmdir, and run this again"
        )
    found = filter(_takes_mail, mailboxes_under(mail, in_account=True))
    folders = sorted(found, key=lambda folder: len(folder.lineage))
    # Beside other folders, those with a dot in front are not seen by mail programs.
    plain = [folder for folder in folders if not os.path.basename(folder.name).startswith(".")]
    if is_maildir(mail) or not plain:
        junk = _junk_among(folder for folder in folders if folder.kind is Kind.MAILDIR)
        return {"junk": junk.name if junk else os.path.join(mail, ".Junk"), "maildir": mail}
    if junk := _junk_among(plain):
        path, kind = junk.name, junk.kind
    else:
        path, kind = os.path.join(mail, "Junk"), _kind_of(plain)
    if kind is Kind.MAILDIR:
        return {"junk": path, "maildir": path}
    if kind is Kind.MBOX:
        return {"junk": path, "mbox": "yes"}
    if kind is Kind.DIRECTORY and agent == "procmail":
        return {"junk": path, "mh": "yes"}
    raise UsageError(
        f"{agent} cannot deliver to folders like those in {mail}; "
        "give --maildir a Maildir or a folder of mbox files"
    )


def _is_maildir_only_in_name(mail: str) -> bool:
    """The user's mail program reads its mbox files, and would never show a Maildir's .Junk."""
    if not is_maildir(mail) or any(listing(os.path.join(mail, part))[0] for part in PARTS):
        return False
    files, _ = listing(mail)
    heads = (formats.peek(os.path.join(mail, name)) for name in files)
    return any(head.startswith(b"From ") for head in heads)


def _junk_among(folders: Iterable[Mailbox]) -> Mailbox | None:
    return next((folder for folder in folders if folder_use(folder.lineage).label == "spam"), None)


def _kind_of(folders: Iterable[Mailbox]) -> Kind:
    """A directory may merely hold other folders, so any other kind tells more."""
    kinds = (folder.kind for folder in folders if folder.kind is not Kind.DIRECTORY)
    return next(kinds, Kind.DIRECTORY)


def _takes_mail(folder: Mailbox) -> bool:
    """Appending to a compressed mbox would damage it."""
    compressed = folder.kind is Kind.MBOX and formats.peek(folder.name).startswith(
        compression.MAGIC
    )
    return bool(folder.lineage) and not folder.hidden and not compressed
