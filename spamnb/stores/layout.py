"""Work out which folders under one path are ham and which are spam."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from spamnb.errors import BadInputError, MissingInputError
from spamnb.mail.stamp import header_end
from spamnb.stores import flags, maildir, names
from spamnb.stores.files import GMAIL, READ_ONLY, UNREAD, MailFile, find_files, stat_input
from spamnb.stores.reading import Piece, Stored, is_stream, read_piece

BY_GMAIL_LABELS = "ham and spam"  # the label of a mailbox that holds both

_REMEDY = "name the mail with --ham PATH and --spam PATH"
_BOOKKEEPING = (".msf", ".dat", ".json", ".html", ".sqlite", ".lock", ".plist", ".mozmsgs")


class Mailbox(NamedTuple):
    path: str
    label: str | None  # None if it is left out
    note: str
    marks: str = ""  # added to its files' rule
    recursive: bool = True  # False where its subfolders are mailboxes of their own


def plan_corpus(path: str | os.PathLike[str], classes: Sequence[str] = ()) -> list[Mailbox]:
    """Every mailbox under the path, with what it is taken as."""
    path = os.fspath(path)
    wanted = {name.lower(): name for name in classes}
    if stat.S_ISDIR(stat_input(path).st_mode):
        plan = _plan_directory(path, wanted)
    elif not (plan := _takeouts([path])):
        raise BadInputError(f"{path} is one mailbox and does not say what is spam; {_REMEDY}")
    return plan


def mailbox_files(
    mailbox: Mailbox, skipped: Counter[str], with_unread: bool = False
) -> Iterator[MailFile]:
    """Files of unread mail count as skipped, even where `with_unread` asks for them."""
    if mailbox.label is None:
        return
    label = None if GMAIL in mailbox.marks else mailbox.label
    unseen = _unseen_in_mh(mailbox.path) if READ_ONLY in mailbox.marks else []
    for file in find_files(mailbox.path, label, skipped, mailbox.marks, mailbox.recursive):
        name = os.path.basename(file.path) if unseen else ""
        if name.isdecimal() and any(int(name) in numbers for numbers in unseen):
            file = file._replace(rule=file.rule + UNREAD)
        if UNREAD in file.rule:
            skipped[flags.UNREAD] += 1
        if with_unread or UNREAD not in file.rule:
            yield file


def _plan_directory(path: str, classes: dict[str, str]) -> list[Mailbox]:
    entries = _entries(path)
    stems = {names.stem(name) for name in entries}
    labels = {"ham": "ham", "spam": "spam", **classes}
    if maildir.is_maildir(path) or any(names.role(name) == names.INBOX for name in entries):
        if "ham" in stems and not any(name.endswith(".msf") for name in entries):
            raise BadInputError(f"{path} holds both an Inbox and a corpus's ham folder; {_REMEDY}")
        return _plan_account(path, classes)
    if stems & labels.keys():
        # Takeout names its files after Gmail's labels, and so may hold a Spam.mbox.
        takeouts = [] if "ham" in stems else _takeouts_among(path, entries)
        return takeouts or list(_plan_classes(path, entries, labels))
    if takeouts := _takeouts_among(path, entries):
        return takeouts
    if not entries:
        raise MissingInputError(f"{path} is empty; put mail in its ham and spam folders")
    raise BadInputError(f"{path} has neither ham and spam folders nor an Inbox; {_REMEDY}")


def _plan_classes(path: str, entries: list[str], labels: dict[str, str]) -> Iterator[Mailbox]:
    for name in entries:
        child = os.path.join(path, name)
        if label := labels.get(names.stem(name)):
            yield Mailbox(child, label, "by its name")
        elif not name.startswith(".") and (os.path.isdir(child) or names.has_mbox_suffix(name)):
            yield Mailbox(child, None, "not ham, spam or a --class")


def _plan_account(path: str, classes: dict[str, str]) -> list[Mailbox]:
    folders = list(_folders(path, (), set()))
    if maildir.is_maildir(path):
        folders.insert(0, (path, (names.INBOX,)))
    plan = [_by_role(folder, lineage, classes) for folder, lineage in folders]
    if not classes and not any(mailbox.label == "spam" for mailbox in plan):
        raise BadInputError(f"{path} has no Junk or Spam folder; {_REMEDY}")
    return plan


def _folders(
    path: str, lineage: tuple[str, ...], visited: set[str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each mailbox below `path`, with its name and those of the folders above it."""
    if (real := os.path.realpath(path)) in visited:
        return
    visited.add(real)
    in_maildir = maildir.is_maildir(path)
    holds_mboxes = not in_maildir and (not lineage or path.endswith(".sbd"))
    in_apple_mailbox = bool(lineage) and names.has_mbox_suffix(lineage[-1])
    for name in _entries(path, directories_only=not holds_mboxes):
        child = os.path.join(path, name)
        if in_apple_mailbox and not names.has_mbox_suffix(name):
            continue
        if name.endswith(_BOOKKEEPING) or (in_maildir and name in maildir.PARTS):
            continue
        if name.startswith("."):
            if maildir.is_maildir(child):
                yield child, (*lineage, *map(_imap_name, name[1:].split(".")))
            continue
        below = (*lineage, _imap_name(name))
        if not name.endswith(".sbd") and (os.path.isfile(child) or os.path.isdir(child)):
            yield child, below
        if os.path.isdir(child):
            yield from _folders(child, below, visited)


def _by_role(path: str, lineage: tuple[str, ...], classes: dict[str, str]) -> Mailbox:
    roles = [names.role(name) for name in lineage]
    mailbox = Mailbox(path, None, "", recursive=False)
    if label := classes.get(names.stem(lineage[-1])):
        return mailbox._replace(label=label, note="named by --class")
    for role in names.NEVER_LEARNED:
        if role in roles:
            return mailbox._replace(note=f"{role} folder")
    if roles[-1] == names.JUNK:
        return mailbox._replace(label="spam", note="junk folder")
    if names.JUNK in roles:
        return mailbox._replace(note="inside a junk folder; add it with --spam or --ham")
    if names.ARCHIVE in roles:
        return mailbox._replace(label="ham", note="archive")
    if roles[-1] == names.INBOX:
        return mailbox._replace(label="ham", note="inbox, without unread mail", marks=READ_ONLY)
    return mailbox._replace(note="not an inbox, archive or junk folder; add it with --ham")


def _imap_name(name: str) -> str:
    """IMAP servers keep folder names in a variant of UTF-7."""
    return re.sub(
        r"&([A-Za-z0-9+,]+)-",
        lambda found: f"+{found[1]}-".replace(",", "/").encode().decode("utf-7", "replace"),
        name,
    )


def _entries(path: str, directories_only: bool = False) -> list[str]:
    try:
        with os.scandir(path) as entries:
            return sorted(
                entry.name
                for entry in entries
                if not directories_only or entry.is_symlink() or entry.is_dir()
            )
    except OSError:
        return []  # counted when the mailbox is read


def _takeouts_among(path: str, entries: list[str]) -> list[Mailbox]:
    paths = [os.path.join(path, name) for name in entries if names.has_mbox_suffix(name)]
    return _takeouts(list(filter(os.path.isfile, paths)))


def _takeouts(paths: list[str]) -> list[Mailbox]:
    """A plan for these files, if any of them came from Gmail's Takeout."""
    plan = [
        Mailbox(path, BY_GMAIL_LABELS, "by Gmail's labels", GMAIL)
        if _has_gmail_labels(path)
        else Mailbox(path, None, "no Gmail labels")
        for path in paths
    ]
    return plan if any(mailbox.label for mailbox in plan) else []


def _has_gmail_labels(path: str) -> bool:
    file = next(find_files(path, None, Counter()))
    if is_stream(file):  # looking would use it up
        return False
    for item in islice(read_piece(Piece(file, 0, file.size)), 20):
        if isinstance(item, Stored):
            if flags.gmail_labels(item.raw[: header_end(item.raw)]) is not None:
                return True
        elif item.refused:
            raise BadInputError(f"{path}: {item.reason}")
    return False


def _unseen_in_mh(path: str) -> list[range]:
    try:
        with open(os.path.join(path, ".mh_sequences"), "rb") as file:
            unseen = re.search(rb"(?m)^unseen:.*(?:\n[ \t].*)*", file.read())
    except OSError:
        return []
    spans = re.findall(rb"(\d{1,18})(?:-(\d{1,18}))?", unseen[0]) if unseen else []
    return [range(int(first), int(last or first) + 1) for first, last in spans]
