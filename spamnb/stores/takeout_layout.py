"""Recognise the files of a Gmail Takeout."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from spamnb.errors import BadInputError
from spamnb.stores import names, takeout
from spamnb.stores.files import files_in
from spamnb.stores.marks import Rule
from spamnb.stores.reading import read_whole
from spamnb.stores.store import Stored
from spamnb.stores.tree import Kind, Mailbox

BY_GMAIL_LABELS = "ham and spam"  # the label of a mailbox that holds both

_MESSAGES_TO_TELL_BY = 20


def is_takeout(mailbox: Mailbox) -> bool:
    is_file = mailbox.kind in (Kind.MBOX, Kind.PICKED)  # looking would use a pipe up
    return is_file and any(islice(_labels_in(mailbox), _MESSAGES_TO_TELL_BY))


def plan_takeout(path: str, mailboxes: Sequence[Mailbox], skip: Sequence[str]) -> list[Mailbox]:
    """Raises unless Gmail's labels are in a language that we know."""
    rule = Rule(in_account=True, takeout=True, skip=tuple(skip))
    plan = [
        mailbox._replace(label=BY_GMAIL_LABELS, note="by Gmail's labels", rule=rule)
        if is_takeout(mailbox)
        else mailbox._replace(note="no Gmail labels")
        for mailbox in mailboxes
    ]
    messages = (labels for mailbox in plan if mailbox.label for labels in _labels_in(mailbox))
    if not any(names.INBOX in map(names.gmail_role, labels) for labels in messages):
        raise BadInputError(
            f"{path} has no Gmail label that spamnb knows as the Inbox, so it cannot tell spam from "
            "ham; set Gmail's language to English and export all mail again, or export the labels "
            "one by one and name them with --ham PATH and --spam PATH"
        )
    return plan


def _labels_in(mailbox: Mailbox) -> Iterator[list[str]]:
    """Those of each message."""
    for file in files_in(mailbox, Counter()):
        for number, item in enumerate(read_whole(file)):
            if isinstance(item, Stored):
                yield takeout.labels_of(item.raw) or []
            elif item.refused and number == 0 and not mailbox.lineage:
                raise BadInputError(f"{file.path}: {item.reason}")
