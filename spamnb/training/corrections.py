"""`learn` and `forget`: what the user says of single messages, effective at once."""

import os
import time
from collections.abc import Iterable, Sequence

from spamnb.errors import UsageError
from spamnb.features.keys import pack
from spamnb.features.tokenizer import Bag
from spamnb.ledger.bags import store
from spamnb.ledger.database import CORRECTION, FORGOTTEN, LEARNED, Ledger, open_ledger
from spamnb.ledger.labelling import folders_of
from spamnb.parallel.workers import Workers
from spamnb.scoring.folder import OVERLAY
from spamnb.training.examples import Example
from spamnb.training.overlay import Overlay
from spamnb.training.publishing import current_scorer, publish, refit, refit_and_shred, repair

_MOST_QUICK_STEPS = 20


def learn(
    folder: str,
    label: str,
    examples: Iterable[tuple[Example, str | None]],
    workers: Workers = Workers(),
) -> int:
    """Each example comes with the mail folder that it lies in, if known.

    Returns how many of them the model did not yet hold under that label.
    """
    now = time.time()
    with open_ledger(folder, create=True) as ledger:
        classes = ["ham", "spam", *ledger.settings().classes]
        if label not in classes:
            raise UsageError(
                f"this model has no class named {label}; give one of {', '.join(classes)}"
            )
        scorer = current_scorer(ledger)
        new = 0
        corrected: dict[bytes, bytes] = {}
        for example, mail_folder in examples:
            had_label, was_corrected = _correct(ledger, example, label, mail_folder, now)
            new += not had_label
            if not was_corrected and len(corrected) <= _MOST_QUICK_STEPS:
                corrected[example.digest] = pack(Bag.unpack(example.packed))
        overlay = Overlay(scorer) if scorer and label in scorer.classes else None
        if overlay and not corrected:
            ledger.commit()
        elif overlay and len(corrected) <= _MOST_QUICK_STEPS and not overlay.needs_refit():
            for digest, packed in corrected.items():
                overlay.correct(digest, label)
                overlay.step(packed, label)
            publish(ledger, OVERLAY, overlay.encoded(ledger.class_sizes()))
        else:
            refit(ledger, workers)
        return new


def forget(folder: str, digests: Sequence[bytes], workers: Workers = Workers()) -> int:
    """Returns how many of the messages the model knew. Only a refit undoes them exactly."""
    with open_ledger(folder) as ledger:
        query = "SELECT id FROM messages WHERE digest = ? AND state != ?"
        known = {row[0] for digest in digests for row in ledger.execute(query, (digest, FORGOTTEN))}
        if known:
            ledger.keep_digest_only(known, FORGOTTEN)
            ledger.executemany(
                "UPDATE messages SET corrected = ? WHERE id = ?", [(time.time(), n) for n in known]
            )
            refit_and_shred(ledger, workers)
        else:
            repair(ledger)
        return len(known)


def _correct(
    ledger: Ledger, example: Example, label: str, mail_folder: str | None, now: float
) -> tuple[bool, bool]:
    """Whether it had that label, and whether this very copy had it by a correction."""
    message, replaced = store(ledger, example, insist=True)
    old_label, origin = ledger.execute(
        "SELECT label, origin FROM messages WHERE id = ?", (message,)
    ).fetchone()
    folders = folders_of(ledger, message)
    # A copy saved somewhere else says nothing of where the message lies.
    if mail_folder and any(
        f"{mail_folder}/".startswith(f"{source}/") for source in ledger.fact("sources", [])
    ):
        folders = {os.fsencode(mail_folder)}
    ledger.execute(
        "UPDATE messages SET state = ?, label = ?, origin = ?, corrected = ?, folders = ? WHERE id = ?",
        (LEARNED, label, CORRECTION, now, b"\0".join(sorted(folders)), message),
    )
    return old_label == label, (old_label, origin) == (label, CORRECTION) and not replaced
