"""Maildir's conventions: the state of a message is in its file's name."""

import os

PARTS = ("new", "cur", "tmp")


def is_maildir(path: str) -> bool:
    # Thunderbird makes no new/, archives drop empty folders, and "new" alone is just a name.
    has = os.path.isdir
    return has(f"{path}/cur") or (has(f"{path}/new") and has(f"{path}/tmp"))


def unique_name(name: str) -> str:
    """The part of a file's name that stays when its flags change."""
    return _parse(name)[0]


def reason_to_leave_out(name: str, read_only: bool) -> str | None:
    flags = _parse(name)[1]
    if "T" in flags:
        return "deleted"
    if "D" in flags:
        return "draft"
    return "unread" if read_only and "S" not in flags else None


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
            if os.path.exists(moved) and not reason_to_leave_out(other, read_only=False):
                return moved
    return None


def _parse(name: str) -> tuple[str, str]:
    # File systems that forbid the colon get one of the other two.
    for marker in (":2,", ";2,", "!2,"):
        unique, found, flags = name.rpartition(marker)
        if found:
            return unique, flags
    return name, ""
