"""Print which folders are taken as what."""

from collections.abc import Mapping, Sequence

from spamnb.cli.terminal import printable, say
from spamnb.stores.file_store import count_messages
from spamnb.stores.roles import BY_SKIP, SENT_LABEL
from spamnb.stores.store import Folder
from spamnb.stores.tree import Mailbox

_LEFT_OUT = "left out"


def print_folders(folders: Sequence[Folder], counts: Mapping[str, int] | None = None) -> None:
    """A line for each. `counts` gives the messages of those that were read, by address."""
    labels = [folder.label or _LEFT_OUT for folder in folders]
    numbers = [_number(folder, counts or {}) for folder in folders]
    label_width = max(map(len, [_LEFT_OUT, *labels]))
    number_width = max(map(len, numbers), default=0)
    for folder, label, number in zip(folders, labels, numbers, strict=True):
        columns = f"{label:<{label_width}}  {number:>{number_width}}"
        say(printable(f"{columns}  {folder.name}  ({folder.note})"))


def _number(folder: Folder, counts: Mapping[str, int]) -> str:
    count: int | None
    if folder.address in counts and folder.label != SENT_LABEL:  # the model keeps no sent mail
        count = counts[folder.address]
    elif isinstance(folder, Mailbox):
        count = count_messages(folder)
    else:
        count = getattr(folder, "messages", None)  # what another store learned in listing it
    return "?" if count is None else str(count)


def skips_nothing(folders: Sequence[Folder]) -> bool:
    """Whether --skip surely leaves nothing out. It may match labels inside a Takeout."""
    has_takeout = any(isinstance(each, Mailbox) and each.rule.takeout for each in folders)
    return not has_takeout and all(each.note != BY_SKIP for each in folders)
