"""The settings in a ledger. Defaults are not stored, so they follow the release."""

import os
from typing import Any

from spamnb.ledger.database import Ledger
from spamnb.ledger.opening import open_ledger
from spamnb.scoring.folder import TABLES
from spamnb.training.settings import Settings


def settings_in(ledger: Ledger) -> Settings:
    return Settings().changed(ledger.fact("settings", {}))


def change_settings(ledger: Ledger, changes: dict[str, Any]) -> Settings:
    settings = settings_in(ledger).changed(changes)
    ledger.set_fact("settings", settings.unusual())
    return settings


def kept_settings(folder: str) -> Settings:
    """The model's settings, or the defaults if there is no model."""
    if not os.path.exists(os.path.join(folder, TABLES)):
        return Settings()
    with open_ledger(folder, write=False) as ledger:
        return settings_in(ledger)
