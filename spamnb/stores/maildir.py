"""Maildir's conventions: the state of a message is in its file's name."""

import os
from itertools import islice

PARTS = ("new", "cur", "tmp")
_BOOKKEEPING = (".", "dovecot", "courier", "maildir", "subscriptions")


def is_maildir(path: str) -> bool:
    # Thunderbird makes no new/, archives drop empty folders, and "new" alone is just a name.
    has = os.path.isdir
    return has(f"{path}/cur") or (
        has(f"{path}/new") and has(f"{path}/tmp") and not _holds_saved_mail(path)
    )


def unique_name(name: str) -> str:
    """The part of a file's name that stays when its flags change."""
    return _parse(name)[0]


def reason_to_leave_out(name: str) -> str | None:
    flags = _parse(name)[1]
    if "T" in flags:
        return "deleted"
    return "draft" if "D" in flags else None


def is_unread(name: str) -> bool:
    return "S" not in _parse(name)[1]


def renamed(path: str) -> str | None:
    """Where a message is now that a mail program has changed its flags, unless to trash it."""
    part, name = os.path.split(path)
    cur, unique = os.path.join(os.path.dirname(part), "cur"), unique_name(name)
    # Opening a folder renames all its new mail at once; a listing for each would be quadratic.
    for flags in (":2,", ":2,S"):
        if os.path.exists(likely := os.path.join(cur, unique + flags)):
            return likely
    try:
        listing = os.listdir(cur)
    except OSError:
        return None
    for other in listing:
        if other.startswith(unique) and unique_name(other) == unique:
            moved = os.path.join(cur, other)
            if os.path.exists(moved) and not reason_to_leave_out(other):
                return moved
    return None


def _holds_saved_mail(path: str) -> bool:
    """A Maildir has no mail beside its parts, and no delivery agent names a file .eml."""
    return any(not name.startswith(_BOOKKEEPING) for name in _some_files(path)) or any(
        name.lower().endswith(".eml")
        for part in ("new", "tmp")
        for name in _some_files(f"{path}/{part}")
    )


def _some_files(path: str) -> list[str]:
    try:
        with os.scandir(path) as entries:
            return list(islice((entry.name for entry in entries if entry.is_file()), 50))
    except OSError:
        return []


def _parse(name: str) -> tuple[str, str]:
    # File systems that forbid the colon get one of the other two.
    for marker in (":2,", ";2,", "!2,"):
        unique, found, flags = name.rpartition(marker)
        if found:
            return unique, flags
    return name, ""
