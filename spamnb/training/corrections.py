"""`learn` and `forget`: what the user says of single messages, effective at once."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from spamnb.errors import UsageError
from spamnb.ledger import bags, folders, labelling, messages, places, rule, sent
from spamnb.ledger.opening import open_ledger
from spamnb.ledger.rule import Copy, Label, label_of
from spamnb.scoring.verdict import HAM, SPAM
from spamnb.training.amending import amending
from spamnb.training.examples import Example
from spamnb.training.intake import entry_for, keep_bag
from spamnb.training.kept_settings import settings_in
from spamnb.training.publishing import commit_and_repair, refit, refit_and_shred
from spamnb.training.whereabouts import labels_now

_MOST_QUICK_STEPS = 20


def learn(folder: str, label: str, examples: Iterable[Example]) -> Counter[str | None]:
    """Returns how many of the messages had each label before, and under None those that had none."""
    distinct = list({example.digest: example for example in examples}.values())
    many = len(distinct) > _MOST_QUICK_STEPS
    with amending(folder, label, thorough=many) as (ledger, overlay):
        classes = [HAM, SPAM, *settings_in(ledger).classes]
        if label not in classes:
            raise UsageError(
                f"this model has no class named {label}; give one of {', '.join(classes)}"
            )
        entries = [entry_for(ledger, example) for example in distinct]
        corrected = Label(rule.LEARNED, label, rule.CORRECTION)
        if any(label_of(entry.history) != corrected for entry in entries):
            messages.keep_for_undo(ledger, entries)
        now, lying = time.time(), labels_now(ledger, entries, classes)
        for entry, example in zip(entries, distinct, strict=True):
            copy = Copy(lying.get(entry.digest), received=example.date)
            history = rule.after_learn(entry.history, label, copy, now)
            messages.save(ledger, [entry._replace(history=history)])
            keep_bag(ledger, entry, example)
            places.unsettle(ledger, entry.id)  # so that the next run notes where it lies
            if history.lay != entry.history.lay:  # it has moved, and may be moved back unchanged
                places.read_places_again(ledger, entry.id)
            if overlay and label_of(entry.history) != corrected:
                overlay.correct(entry.digest, label)
                if not many:
                    overlay.step(example.packed, label)
    return Counter(label_of(entry.history).name for entry in entries)


def undo(folder: str) -> Counter[str | None]:
    """Take back the last `learn`. Returns how many of its messages have each label now."""
    with open_ledger(folder) as ledger:
        restored = []
        for digest, history in messages.take_undo(ledger).items():
            entry = messages.find(ledger, digest)
            if entry and entry.history.said not in (None, rule.FORGET):
                restored.append(entry._replace(history=rule.after_undo(entry.history, history)))
                places.unsettle(ledger, entry.id)
        if not restored:
            raise UsageError("there is no `spamnb learn` to undo; only the last can be, and once")
        messages.save(ledger, restored)
        folders.begin_run(ledger, folders.known(ledger))
        labelling.settle(ledger, settings_in(ledger).wait_days)
        refit(ledger)
        found = (messages.find(ledger, entry.digest) for entry in restored)
        return Counter(label_of(entry.history).name if entry else None for entry in found)


def forget(folder: str, digests: Sequence[bytes]) -> int:
    """Returns how many of the messages the model knew. It will not learn the others either."""
    with open_ledger(folder) as ledger:
        known, forgotten = 0, rule.after_forget(time.time())
        for digest in digests:
            entry = messages.find_or_add(ledger, digest)
            was_sent = sent.remove(ledger, digest)
            known += was_sent or entry.history.pruned or bags.has_bag(ledger, entry.id)
            messages.save(ledger, [entry._replace(history=forgotten)])
        if known:
            refit_and_shred(ledger)  # only a refit takes a message out exactly
        else:
            commit_and_repair(ledger)
        return known
