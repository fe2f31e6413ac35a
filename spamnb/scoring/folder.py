"""Where a model lives, and what its files are called."""

import os

TABLES = "tables"
OVERLAY = "overlay"
LEDGER = "ledger.sqlite"
TRACES = "traces"  # kept by the daemon in a user's model


def model_folder(given: str | os.PathLike[str] | None = None) -> str:
    if chosen := given or os.environ.get("SPAMNB_MODEL"):
        return os.path.abspath(os.path.expanduser(chosen))
    data = os.environ.get("XDG_DATA_HOME", "")
    return os.path.join(
        data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "spamnb"
    )
