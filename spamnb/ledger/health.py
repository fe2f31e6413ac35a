"""Check a ledger from end to end, for `status`."""

import os

from spamnb.errors import BusyError, DamagedModelError
from spamnb.ledger import bags, messages, sent
from spamnb.ledger.opening import open_ledger
from spamnb.scoring.folder import LEDGER


def ledger_fault(folder: str) -> DamagedModelError | None:
    """None too if the folder is a copy for scoring alone, or a writer or its mode keeps us out."""
    if not os.path.exists(os.path.join(folder, LEDGER)):
        return None
    try:
        with open_ledger(folder, write=False, wait=False) as ledger:
            ledger.check_structure()
            bags.check_all(ledger)
            sent.correspondents(ledger)
            for _ in messages.labels(ledger):
                pass
    except DamagedModelError as error:
        return error
    except (BusyError, PermissionError):
        pass
    return None
