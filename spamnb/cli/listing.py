"""Print which folders are taken as what."""

from collections.abc import Mapping, Sequence

from spamnb.cli.terminal import printable, say
from spamnb.stores.file_store import count_messages
from spamnb.stores.store import Folder
from spamnb.stores.tree import Mailbox

_LEFT_OUT = "left out"


def print_folders(folders: Sequence[Folder], counts: Mapping[str, int] | None = None) -> None:
    """A line for each. `counts` gives the messages of those that were read, by address."""
    known = counts or {}
    numbers = [known[f.address] if f.address in known else _count(f) for f in folders]
    shown = ["?" if number is None else str(number) for number in numbers]
    width = max(map(len, shown), default=0)
    label_width = max(len(_LEFT_OUT), *(len(folder.label or "") for folder in folders), 0)
    for folder, number in zip(folders, shown, strict=True):
        label = folder.label or _LEFT_OUT
        say(printable(f"{label:<{label_width}}  {number:>{width}}  {folder.name}  ({folder.note})"))


def _count(folder: Folder) -> int | None:
    if isinstance(folder, Mailbox):
        return count_messages(folder)
    return getattr(folder, "messages", None)  # what another store learned in listing it
