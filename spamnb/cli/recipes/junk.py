"""Where procmail and maildrop put spam: in the folder that `train` reads, in its own format."""

import os

from spamnb.cli.recipes.rendering import Values
from spamnb.errors import UsageError
from spamnb.stores import compression, formats
from spamnb.stores.maildir import is_maildir
from spamnb.stores.roles import folder_use
from spamnb.stores.tree import Kind, Mailbox, mailboxes_under


def junk_values(agent: str, mail: str) -> Values:
    """`junk` is the folder. One of `mbox`, `mh` and `maildir`, the Maildir to create, is set."""
    if os.path.isfile(mail):
        raise UsageError(f"{mail} is one file; give --maildir the folder that holds your mailboxes")
    junk, kind = _junk_folder(mail)
    if kind is Kind.MAILDIR:
        # Making a Maildir of a folder that holds mailboxes would hide them from mail programs.
        inside_inbox = junk == os.path.join(mail, ".Junk") or is_maildir(mail)
        return {"junk": junk, "maildir": mail if inside_inbox else junk}
    if kind is Kind.MBOX:
        return {"junk": junk, "mbox": "yes"}
    if kind is Kind.DIRECTORY and agent == "procmail":
        return {"junk": junk, "mh": "yes"}
    raise UsageError(
        f"{agent} cannot deliver to folders like those in {mail}; "
        "give --maildir a Maildir or a folder of mbox files"
    )


def _junk_folder(mail: str) -> tuple[str, Kind]:
    """The one nearest the top, whatever it is called, or else a new one like the other folders."""
    found = mailboxes_under(mail, in_account=True)
    folders = sorted(filter(_takes_mail, found), key=lambda folder: len(folder.lineage))
    for folder in folders:
        if folder_use(folder.lineage).label == "spam":
            return folder.name, folder.kind
    if is_maildir(mail) or all(os.path.basename(box.name).startswith(".") for box in folders):
        return os.path.join(mail, ".Junk"), Kind.MAILDIR
    # A directory may merely hold other folders, so any other kind tells more.
    kinds = (folder.kind for folder in folders if folder.kind is not Kind.DIRECTORY)
    return os.path.join(mail, "Junk"), next(kinds, Kind.DIRECTORY)


def _takes_mail(folder: Mailbox) -> bool:
    """Appending to a compressed mbox would damage it."""
    compressed = folder.kind is Kind.MBOX and formats.peek(folder.name).startswith(
        compression.MAGIC
    )
    return bool(folder.lineage) and not folder.hidden and not compressed
