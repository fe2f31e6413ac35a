"""`export` and `import`: the ledger as JSON Lines. docs/model.md gives the format."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from spamnb.errors import BadInputError
from spamnb.ledger import bags, messages, rule, sent
from spamnb.ledger.database import Ledger
from spamnb.ledger.opening import open_ledger
from spamnb.ledger.rule import label_of
from spamnb.training import records, sender_lists
from spamnb.training.kept_settings import change_settings, settings_in
from spamnb.training.publishing import refit
from spamnb.training.records import Record, SentRecord


def export_lines(folder: str) -> Iterator[bytes]:
    with open_ledger(folder, write=False) as ledger:
        written = list(sent.messages(ledger))
        count = len(written) + sum(
            each.label.state not in rule.HELD_BACK for each in messages.labels(ledger)
        )
        yield _line(records.heading(count, ledger.fact("settings", {}), ledger.fact("senders", {})))
        for number, digest, history in messages.entries(ledger):
            if (state := label_of(history).state) not in rule.HELD_BACK:
                bag = bags.bag_of(ledger, number) if state in rule.FITTED else None
                yield _line(records.fields_of(Record(digest, history, bag)))
        for digest, keys in written:
            yield _line(records.fields_of(SentRecord(digest, keys)))


def import_lines(folder: str, lines: Iterable[bytes], name: str) -> tuple[int, dict[str, int]]:
    """Restore into an empty model, or merge. Returns how many records were taken, and the totals."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    cut_short = BadInputError(f"{name} is empty or cut short; export it again")
    if not (first := next(numbered, None)):
        raise cut_short
    heading = records.parse_heading(name, *first)
    with open_ledger(folder, create=True) as ledger:
        if messages.is_empty(ledger):
            change_settings(ledger, heading.settings)
        sender_lists.merge(ledger, heading.senders)
        taken = [_merge(ledger, records.parse(heading, name, *line)) for line in numbered]
        if len(taken) != heading.messages:
            raise cut_short
        classes = {*settings_in(ledger).classes, *messages.class_sizes(ledger)} - {"ham", "spam"}
        change_settings(ledger, {"classes": sorted(classes)})
        refit(ledger)
        return sum(taken), messages.class_sizes(ledger)


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"


def _merge(ledger: Ledger, record: Record | SentRecord) -> bool:
    """Says whether the model changed."""
    digest = messages.present_digest(ledger, record.digest)
    if isinstance(record, SentRecord):
        return sent.add(ledger, digest, record.addresses)
    own = messages.find(ledger, digest)
    history = rule.merged(own.history, record.history) if own else record.history
    entry = own or messages.find_or_add(ledger, digest)
    if history.said == rule.FORGET:
        sent.remove(ledger, digest)
        ledger.ask_for_rewrite()
    if record.bag and not bags.has_bag(ledger, entry.id):
        bags.offer(ledger, entry.id, record.bag)
    if label_of(history).state in rule.FITTED and not bags.has_bag(ledger, entry.id):
        history = history._replace(pruned=True)
    messages.save(ledger, [entry._replace(history=history)])
    return history != entry.history
