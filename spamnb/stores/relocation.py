"""Recognise a mail folder after its whole account was restored or moved elsewhere."""

import os
from collections.abc import Sequence

from spamnb.errors import SpamnbError
from spamnb.stores import names
from spamnb.stores.layout import plan_corpus


def is_relocated(old: str, new: str, named: Sequence[str]) -> bool:
    """Whether folder `new`, under one of the paths now `named`, is what `old` used to be."""
    roots = [os.path.realpath(path) for path in named]
    if any(f"{old}/".startswith(f"{root}/") for root in roots):
        return False
    if any(new.startswith(f"{root}/") and old.endswith(new[len(root) :]) for root in roots):
        return True
    # A named folder, such as a Maildir with its Inbox, may have any name in its new place.
    return new in roots and _role(old) == _role(new) and _is_gone_or_an_account(old)


def _role(folder: str) -> str:
    name = names.stem(os.path.basename(folder)).rpartition(".")[2]
    return names.role(name) or names.INBOX


def _is_gone_or_an_account(folder: str) -> bool:
    try:
        return not os.path.exists(folder) or bool(plan_corpus(folder))
    except SpamnbError:
        return False
