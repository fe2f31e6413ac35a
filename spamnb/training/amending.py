"""Change a model at once, in little time and memory: commit first, and refit afterwards if at all.

The refit runs in a process of its own, so that a mail server's limits cannot undo the change.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from spamnb.ledger import messages
from spamnb.ledger.database import Ledger
from spamnb.ledger.opening import open_ledger
from spamnb.scoring.folder import OVERLAY, TABLES
from spamnb.scoring.tables import Tables
from spamnb.training.overlay import Overlay
from spamnb.training.publishing import intact_scorer, is_current, publish

_SMALL_MODEL_MESSAGES = 2000  # its refit takes about a second, so it is waited for
_LONGEST_WAIT_SECONDS = 5
_SECONDS_AFTER_A_FAILED_REFIT = 3600


class Amendment(NamedTuple):
    ledger: Ledger
    overlay: Overlay | None
    """None if there are no tables to amend."""


@contextmanager
def amending(
    folder: str, label: str | None = None, *, thorough: bool = False
) -> Iterator[Amendment]:
    """`label` is a class that the tables must know. `thorough` waits for a refit in any case."""
    with open_ledger(folder, create=True) as ledger:
        scorer = intact_scorer(folder)
        overlay = Overlay(scorer) if scorer and label in (None, *scorer.classes) else None
        yield Amendment(ledger, overlay)

        was_current = scorer is not None and is_current(ledger, scorer)
        sizes = messages.class_sizes(ledger)
        is_small = sum(sizes.values()) <= _SMALL_MODEL_MESSAGES
        must_wait = thorough or overlay is None
        wanted = overlay is None or not was_current or overlay.needs_refit()
        refits = must_wait or (wanted and (is_small or _may_try_refit(ledger)))
        if scorer and overlay:
            encoded = overlay.encoded(sizes)
            files = {TABLES: scorer.tables.checksum, OVERLAY: Tables.from_bytes(encoded).checksum}
            ledger.set_fact("published", files if was_current else {})
            publish(ledger, OVERLAY, encoded)
        else:
            ledger.ask_for_refit()
            ledger.commit()
    if refits:
        _start_refit(folder, None if must_wait else _LONGEST_WAIT_SECONDS if is_small else 0)


def _may_try_refit(ledger: Ledger) -> bool:
    """A refit that succeeds clears the note of the last try."""
    now = time.time()
    if 0 <= now - (ledger.fact("refit tried") or 0) < _SECONDS_AFTER_A_FAILED_REFIT:
        return False
    ledger.set_fact("refit tried", now)
    return True


def _start_refit(folder: str, wait_seconds: float | None) -> None:
    import subprocess
    import threading

    # -P keeps the working directory off the import path.
    command = [sys.executable, "-P", "-m", "spamnb", "train", "--jobs=1", f"--model={folder}"]
    nowhere = subprocess.DEVNULL
    with suppress(OSError, RuntimeError, MemoryError):  # the next writer will refit instead
        child = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        reaper = threading.Thread(target=child.wait, daemon=True)
        reaper.start()
        reaper.join(wait_seconds)
