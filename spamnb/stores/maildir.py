"""Maildir's conventions: the state of a message is in its file's name."""

import os
from collections.abc import Mapping
from itertools import islice

from spamnb.stores.marks import DELETED, DRAFT, Marks, junk_mark

PARTS = ("new", "cur", "tmp")
_SERVERS_DIRECTORIES = ("sieve", "xapian-indexes", "lucene-indexes", "fts-flatcurve")
_BOOKKEEPING = (".", "dovecot", "courier", "maildir", "subscriptions")


def is_maildir(path: str) -> bool:
    # Thunderbird makes no new/, archives drop empty folders, and "new" alone is just a name.
    has = os.path.isdir
    return has(f"{path}/cur") or (
        has(f"{path}/new") and has(f"{path}/tmp") and not _holds_saved_mail(path)
    )


def around(directory: str) -> str | None:
    """The Maildir whose new/ or cur/ this is."""
    parent, name = os.path.split(directory)
    return parent if name in PARTS and is_maildir(parent) else None


def is_own(name: str) -> bool:
    """Whether a directory in a Maildir belongs to it or to its server, and so is no folder."""
    return name in (*PARTS, *_SERVERS_DIRECTORIES) or name.startswith(("courierimap", "dovecot"))


def is_bookkeeping(name: str) -> bool:
    """Whether a file beside cur/ and new/ is one that servers keep there."""
    return name.startswith(_BOOKKEEPING)


def split_name(name: str) -> tuple[str, str | None]:
    """The part of a file's name that never changes, and its flags."""
    # File systems that forbid the colon get one of the other two.
    for marker in (":2,", ";2,", "!2,"):
        unique, found, flags = name.rpartition(marker)
        if found:
            return unique, flags
    return name, None


def unique_name(name: str) -> str:
    return split_name(name)[0]


def keywords_of(path: str) -> dict[str, str]:
    """The IMAP keyword that each lower-case flag stands for in this Maildir."""
    try:
        with open(os.path.join(path, "dovecot-keywords"), encoding="latin-1") as file:
            rows = [line.strip().partition(" ") for line in file]
    except OSError:
        return {}
    letters = {str(number): chr(ord("a") + number) for number in range(26)}
    return {letters[number]: keyword for number, _, keyword in rows if number in letters}


def marks_of(flags: str, keywords: Mapping[str, str]) -> Marks:
    return Marks(
        DELETED if "T" in flags else DRAFT if "D" in flags else None,
        read="S" in flags,
        replied="R" in flags,
        junk=junk_mark(keywords[flag] for flag in flags if flag in keywords),
    )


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
            if os.path.exists(moved) and not marks_of(split_name(other)[1] or "", {}).left_out:
                return moved
    return None


def _holds_saved_mail(path: str) -> bool:
    """A Maildir has no mail beside its parts, and no delivery agent names a file .eml."""
    return any(not is_bookkeeping(name) for name in _some_files(path)) or any(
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
