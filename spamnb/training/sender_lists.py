"""`allow` and `block`: senders whose mail is always ham, or always spam."""

import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from spamnb.errors import UsageError
from spamnb.ledger.database import Ledger
from spamnb.ledger.opening import open_ledger
from spamnb.training.amending import amending

# By entry: its label, or None once it is removed, and when the user said so.
Listed = Mapping[str, Sequence[Any]]

_ENTRY = re.compile(
    r"""
    [^\s@<>(),;:"*]{0,64}          # "news", or nothing for a whole domain
    @ [\w-]{1,63} (?: \. [\w-]{1,63} )*  # "@mail.example"
    """,
    re.VERBOSE,
)


def entry_of(text: str) -> str:
    if not _ENTRY.fullmatch(text) or not text.isprintable():
        raise UsageError(
            f"{text} is neither an address nor a domain; write name@mail.example or @mail.example"
        )
    return text.lower()


def listed(folder: str, label: str) -> list[str]:
    with open_ledger(folder, write=False) as ledger:
        return sorted(entry for entry, (kept, _) in _lists(ledger).items() if kept == label)


def add(folder: str, label: str, entries: Sequence[str]) -> None:
    """An entry leaves the other list."""
    _change(folder, entries, label, None)


def remove(folder: str, label: str, entries: Sequence[str]) -> None:
    _change(folder, entries, None, label)


def merge(ledger: Ledger, others: Listed) -> None:
    """For each entry, the later word holds."""
    lists = _lists(ledger)
    later = {e: list(said) for e, said in others.items() if e not in lists or said[1] > lists[e][1]}
    ledger.set_fact("senders", lists | later)


def _change(folder: str, texts: Sequence[str], label: str | None, old_label: str | None) -> None:
    entries = list(map(entry_of, texts))
    with amending(folder) as (ledger, overlay):
        lists = _lists(ledger)
        for entry in entries:
            if old_label and lists.get(entry, [None])[0] != old_label:
                raise UsageError(
                    f"{entry} is not on this list; give no entry to see those that are"
                )
        ledger.set_fact("senders", lists | dict.fromkeys(entries, (label, time.time())))
        if overlay:
            for entry in entries:
                overlay.list_sender(entry, label)


def _lists(ledger: Ledger) -> dict[str, Any]:
    lists: dict[str, Any] = ledger.fact("senders", {})
    return lists
