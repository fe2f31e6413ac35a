"""Apply the rule to each message whose copies have changed, or that is waiting."""

import time
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from spamnb.ledger import bags, folders, messages, rule
from spamnb.ledger.database import Ledger
from spamnb.ledger.folders import IN_THIS_RUN, KnownFolder
from spamnb.ledger.messages import Entry
from spamnb.ledger.places import COPY_COLUMNS
from spamnb.ledger.rule import Circumstances, Copy, Label, label_of

_BATCH = 2000
# Where the query in `_unsettled` has these, after a message's own columns.
_PLACE, _FOLDER_IN_RUN, _COPY = range(messages.COLUMN_COUNT, messages.COLUMN_COUNT + 3)


class _Found(NamedTuple):
    entry: Entry
    copies: list[Copy]

    @property
    def is_tagged(self) -> bool:
        return any(map(rule.is_tagged, self.copies))


class Outcome:
    def __init__(self) -> None:
        self.learned: Counter[str] = Counter()
        """By class."""
        self.relabelled = 0
        self.conflicts: list[int] = []
        """The messages that lie under two labels."""
        self.unknown_order: list[int] = []
        """Those that keep a correction which a move may have been meant to end."""

    def count(self, before: Label, after: Label) -> None:
        if after.name and not before.name:
            self.learned[after.name] += 1
        elif after.name and after.name != before.name:
            self.relabelled += 1


def settle(ledger: Ledger, wait_days: float) -> Outcome:
    """By the copies in the folders of this run."""
    outcome, at = Outcome(), Circumstances(time.time(), wait_days * rule.DAY)
    # Whether these were rescued from Junk depends on where the rest went, so they come last.
    tagged: list[_Found] = []
    for batch in _unsettled(ledger):
        tagged += [found for found in batch if found.is_tagged]
        _apply(ledger, [found for found in batch if not found.is_tagged], at, outcome)
    if tagged:
        _apply(ledger, tagged, at._replace(files_spam=_files_spam(ledger, tagged, at)), outcome)
    return outcome


def states_in_this_run(ledger: Ledger) -> Counter[str]:
    return _count_in_this_run(ledger, "state")


def labels_in_this_run(ledger: Ledger) -> Counter[str]:
    return _count_in_this_run(ledger, "label")


def unlearn(ledger: Ledger, folder: KnownFolder) -> None:
    """Drop a folder, and the mail that was learned only for lying in it."""
    query = f"""SELECT {messages.COLUMNS} FROM messages WHERE id IN (
            SELECT message FROM sightings JOIN places ON places.id = place
            GROUP BY message HAVING min(folder = ?)
        )"""
    only_there = [messages.entry_of(ledger, row) for row in ledger.execute(query, (folder.id,))]
    folders.drop(ledger, folder)
    messages.delete(ledger, [entry.id for entry in only_there if not entry.history.corrected])
    ledger.ask_for_refit()


def start_afresh(ledger: Ledger) -> None:
    """Have all mail read again. Histories stay, as they hold the user's acts."""
    for table in ("sightings", "places", "folders", "unsettled", "sent"):
        ledger.execute(f"DELETE FROM {table}")


def finish_afresh(ledger: Ledger) -> None:
    """Pruned mail that was found is taken back. Of the rest, only what the user said stays."""
    seen = {message for (message,) in ledger.execute("SELECT message FROM sightings")}
    entries = list(messages.entries(ledger))
    messages.delete(ledger, [e.id for e in entries if e.id not in seen and not e.history.corrected])
    found_again = [e for e in entries if e.history.pruned and bags.has_bag(ledger, e.id)]
    messages.save(ledger, [entry.changed(pruned=False) for entry in found_again])


def _count_in_this_run(ledger: Ledger, column: str) -> Counter[str]:
    query = f"""SELECT {column}, count(*) FROM messages WHERE {column} NOT NULL
        AND id IN (SELECT message FROM sightings JOIN {IN_THIS_RUN}) GROUP BY {column}"""
    return Counter(dict(ledger.execute(query)))


def _unsettled(ledger: Ledger) -> Iterator[list[_Found]]:
    """One that lies only in other folders than this run's is left for a run on those."""
    query = f"""SELECT {messages.COLUMNS}, place, run.folder, {COPY_COLUMNS}
        FROM (SELECT message FROM unsettled WHERE message > ? ORDER BY message LIMIT {_BATCH})
        JOIN messages ON messages.id = message LEFT JOIN sightings USING (message)
        LEFT JOIN places ON places.id = place LEFT JOIN temp.run USING (folder) ORDER BY message"""
    last = 0
    while rows := ledger.execute(query, (last,)).fetchall():
        last, batch = rows[-1][0], []
        for _, group in groupby(rows, itemgetter(0)):
            first, *_ = sightings = list(group)
            copies = [Copy._make(row[_COPY:]) for row in sightings if row[_FOLDER_IN_RUN]]
            if copies or first[_PLACE] is None:
                batch.append(_Found(messages.entry_of(ledger, first), copies))
        yield batch


def _apply(ledger: Ledger, batch: list[_Found], at: Circumstances, outcome: Outcome) -> None:
    changed, settled, vanished = [], [], []
    for entry, copies in batch:
        history = rule.after_run(entry.history, copies, at)
        label = label_of(history)
        if history != entry.history:
            changed.append(Entry(entry.id, entry.digest, history))
        if label != (before := label_of(entry.history)):
            outcome.count(before, label)
            if before.state in rule.FITTED or label.state in rule.FITTED:
                ledger.ask_for_refit()
        if not copies and label.state in rule.HELD_BACK:
            vanished.append(entry)
        if label.state == rule.CONFLICT and copies:
            outcome.conflicts.append(entry.id)
        elif label.state != rule.WAITING or not copies:
            settled.append((entry.id,))
        if rule.is_order_unknown(entry.history, history, copies):
            outcome.unknown_order.append(entry.id)
    messages.save(ledger, changed)
    ledger.executemany("DELETE FROM unsettled WHERE message = ?", settled)
    # Mail that was never learned goes with its files. What `sort` moved may yet be brought back.
    bags.drop(ledger, [entry.id for entry in vanished])
    messages.delete(ledger, [entry.id for entry in vanished if not entry.history.sorted_at])


def _files_spam(ledger: Ledger, tagged: list[_Found], at: Circumstances) -> bool:
    query = """SELECT id, history FROM messages WHERE history LIKE '%"verdict":"spam"%' """
    histories = {number: messages.history_of(text) for number, text in ledger.execute(query)}
    histories |= {entry.id: rule.after_run(entry.history, copies, at) for entry, copies in tagged}
    return rule.files_spam(histories.values(), at.now)
