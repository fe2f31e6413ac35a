"""What the name of a mail folder, or of a Gmail label, says about the mail in it."""

import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from unicodedata import normalize

INBOX, ARCHIVE, JUNK, TRASH, DRAFTS, SENT = "inbox", "archive", "junk", "trash", "drafts", "sent"
ALL = "all"  # a view of the other folders
UNREAD, CHAT = "unread", "chat"  # only as Gmail's labels

_TABLE = os.path.join(os.path.dirname(__file__), "folder_names.txt")
_NOT_GMAILS = {"junk", "junk mail", "junk email", "junk e-mail", "bulk", "bulk mail", "templates"}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_MBOX = (".mbox", ".mbx")
_MBOX_ENDINGS = tuple(mbox + packed for mbox in _MBOX for packed in ("", *_COMPRESSED))
# A curly apostrophe, and the invisible marks that set the direction of writing.
_TYPOGRAPHY = str.maketrans("\u2019", "'", "\u200e\u200f\u202a\u202b\u202c")
_SUBFOLDERS = (".sbd", ".directory")
_JUNK_WORDS = {
    "spam",
    "spams",
    "junk",
    "phishing",
    "quarantine",
    "unsure",
    "virus",
    "scam",
    "scams",
}
_DATED = r"[-_ ]([a-z]{3}-)?\d{4}(-\d\d)?$"  # as in Alpine's sent-mail-jan-2021, or Trash 2021
_DENIALS = {"no", "non", "not", "anti", "kein"}


def role(name: str) -> str | None:
    """That of the last name in `INBOX.Junk` or `[Gmail]/Spam`."""
    last = levels(name)[-1]
    if found := _roles().get(last):
        return None if found in (UNREAD, CHAT) else found
    found = _roles().get(re.sub(_DATED, "", last))
    return found if found in (SENT, TRASH) else None


def is_role_name(name: str, wanted: str | None = None) -> bool:
    """Whether all of a file's name is a role's: `Spam.mbox` is, and `0001.spam` is not."""
    found = role(name)
    return found is not None and wanted in (None, found) and len(levels(name)) == 1


def gmail_role(label: str) -> str | None:
    """Gmail's own labels are fewer: Junk or Work/Spam is a label that the user made."""
    name = _folded(label)
    return None if name in _NOT_GMAILS else _roles().get(name)


def names_of(wanted: str) -> list[str]:
    """Every known name of a role, as mail programs spell it."""
    return list(dict.fromkeys(name for found, name in _table() if found == wanted))


def hints_at_junk(name: str) -> bool:
    """Whether a name such as `Old spam` or `LearnAsJunk` makes a folder unsafe to take as ham."""
    words = set(re.findall(r"[^\W\d_]+", _folded(name)))
    has_junk_word = any(word in _JUNK_WORDS or word.endswith(("spam", "junk")) for word in words)
    denied = words & _DENIALS or any(word[:-4] in _DENIALS for word in words)
    return has_junk_word and not denied


@lru_cache(maxsize=1024)
def levels(name: str) -> tuple[str, ...]:
    """`.Work.Entw&APw-rfe` and `Work.sbd/Entwürfe.mbox` are both `("work", "entwürfe")`."""
    parts = (part for piece in name.split("/") for part in stem(_from_imap(piece)).split("."))
    return tuple(filter(None, map(_folded, parts))) or (name,)


def is_skipped(lineage: Sequence[str], skip: Sequence[str], above: Sequence[str] = ()) -> bool:
    """Whether --skip names a folder or one that holds it, alone or with the names before it.

    `lineage` is the folder's `levels` within its account, and `above` those of the account's path.
    """
    whole = (*above, *lineage)
    return any(
        whole[:end][-len(wanted) :] == wanted
        for wanted in map(levels, skip)
        for end in range(len(above) + 1, len(whole) + 1)
    )


def stem(name: str) -> str:
    """`Ham.mbox.gz` and `Ham.sbd` are both `ham`."""
    return _without(_without(name.lower(), _COMPRESSED), (*_MBOX, *_SUBFOLDERS))


def has_mbox_suffix(name: str) -> bool:
    return ("." + name.lower()).endswith(_MBOX_ENDINGS)


@cache
def _table() -> list[tuple[str, str]]:
    """Each role and name, from lines such as `junk: Junk | Spam`."""
    with open(_TABLE, encoding="utf-8") as file:
        rows = [line.partition(":") for line in file if line[0].isalpha()]
    return [(found, name.strip()) for found, _, some in rows for name in some.split("|")]


@cache
def _roles() -> dict[str, str]:
    return {_folded(name): found for found, name in _table()}


def _folded(name: str) -> str:
    """The same for any letter case, Unicode form and spacing, and for Turkish's four letters i."""
    folded = normalize("NFKC", name).casefold().replace("i\u0307", "i").replace("\u0131", "i")
    return " ".join(normalize("NFKC", folded.translate(_TYPOGRAPHY)).split())


def _from_imap(name: str) -> str:
    """IMAP servers keep folder names in a variant of UTF-7."""
    if "&" not in name:
        return name
    return re.sub(
        r"&([A-Za-z0-9+,]*)-",
        lambda run: (
            f"+{run[1]}-".replace(",", "/").encode().decode("utf-7", "replace") if run[1] else "&"
        ),
        name,
    )


def _without(name: str, suffixes: tuple[str, ...]) -> str:
    return name.rpartition(".")[0] if name.endswith(suffixes) else name
