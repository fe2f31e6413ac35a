"""List the files of a mail folder. What they hold is for reading.py to say."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from spamnb.stores import formats, maildir, names
from spamnb.stores.mail_file import Holds, MailFile
from spamnb.stores.marks import Marks
from spamnb.stores.tree import (
    MH_MARKERS,
    Kind,
    Mailbox,
    is_mh,
    listing,
    mailbox_at,
    mailboxes_under,
    stat_input,
)

_INDEX = "index or other non-mail file"
# The model may lie among the mail, and closing any descriptor of its ledger would end our lock.
_NEVER_OPENED = (".msf", ".sqlite")
_READ, _UNREAD = Marks(), Marks(read=False)

# A file's path, its name in the folder, what it holds, and any marks that are kept outside it.
_Entry = tuple[str, str, Holds, Marks | None]


def find_files(path: str, skipped: Counter[str]) -> Iterator[MailFile]:
    """The files at or under a path, without labels. A bad path raises at once; the rest is lazy."""
    if not stat.S_ISDIR(stat_input(path).st_mode):
        return files_in(mailbox_at(path), skipped)
    return _files_under(path, skipped)


def files_in(mailbox: Mailbox, skipped: Counter[str]) -> Iterator[MailFile]:
    """In order of name, and without those of its subfolders."""
    rule, folder = mailbox.rule, None if mailbox.kind is Kind.PIPE else mailbox.address
    for path, name, holds, marks in entries_in(mailbox, skipped):
        try:
            status = os.stat(path)
        except FileNotFoundError:
            moved = maildir.renamed(path) if holds is Holds.ONE else None
            if moved is None or not os.path.exists(moved):
                skipped["moved or removed"] += 1
                continue
            path, status = moved, os.stat(moved)
        except OSError:
            skipped["unreadable file"] += 1
            continue
        if holds is Holds.STREAM:
            yield MailFile(path, status.st_size, holds=holds, rule=rule)
        elif stat.S_ISREG(status.st_mode):
            modified, changed = status.st_mtime, status.st_ctime
            yield MailFile(
                path, status.st_size, modified, changed, folder, name, holds, rule, marks
            )
        else:
            skipped[_INDEX] += 1


def entries_in(mailbox: Mailbox, skipped: Counter[str]) -> Iterator[_Entry]:
    """What the names alone tell, so that no file is touched."""
    path = mailbox.name
    match mailbox.kind:
        case Kind.MAILDIR:
            yield from _maildir_entries(mailbox, skipped)
        case Kind.DIRECTORY:
            yield from _directory_entries(mailbox, skipped)
        case Kind.APPLE:
            yield from _apple_entries(path, "", skipped)
        case Kind.MBOX:
            yield path, "", Holds.MBOX, None
        case Kind.PIPE:
            yield path, "", Holds.STREAM, None
        case Kind.PICKED:
            yield from map(_picked_entry, mailbox.files)


def _files_under(path: str, skipped: Counter[str]) -> Iterator[MailFile]:
    seen = set()
    for mailbox in mailboxes_under(path):
        if mailbox.address in seen:
            continue
        seen.add(mailbox.address)
        if mailbox.subfolder:
            skipped["folder inside a Maildir"] += 1
        elif not mailbox.hidden:
            yield from files_in(mailbox, skipped)


def _file_names(path: str, skipped: Counter[str]) -> list[str]:
    files = listing(path)[0]
    if not files and os.path.exists(path) and not os.access(path, os.R_OK):
        skipped["unreadable folder"] += 1
    return files


def _maildir_entries(mailbox: Mailbox, skipped: Counter[str]) -> Iterator[_Entry]:
    path = mailbox.name
    if owner := maildir.around(mailbox.address):
        parts = [path]
    else:  # mail moves from new/ to cur/, so in this order none is missed
        owner, parts = path, [os.path.join(path, "new"), os.path.join(path, "cur")]
        for _ in listing(os.path.join(path, "tmp"))[0]:
            skipped["still being delivered"] += 1
    found: dict[str, tuple[str, str | None]] = {}
    for part in parts:
        prefix = os.path.join(part, "")
        for name in _file_names(part, skipped):
            unique, flags = maildir.split_name(name)
            found[unique] = prefix + name, flags
    marks_of = cache(partial(maildir.marks_of, keywords=maildir.keywords_of(owner)))
    # Thunderbird's Maildir has no new/, and keeps its flags in each message's header.
    without_flags = _UNREAD if os.path.isdir(os.path.join(owner, "new")) else None
    for unique in sorted(found):
        file, flags = found[unique]
        marks = without_flags if flags is None else marks_of(flags)
        if unique.startswith("."):
            skipped[_INDEX] += 1
        elif marks and marks.left_out:
            skipped[marks.left_out] += 1
        else:
            yield file, unique, Holds.ONE, marks


def _directory_entries(mailbox: Mailbox, skipped: Counter[str]) -> Iterator[_Entry]:
    files, mboxes = _file_names(mailbox.name, skipped), set(mailbox.files)
    prefix, mh = os.path.join(mailbox.name, ""), is_mh(files)
    unseen = _unseen_in_mh(mailbox.name) if mh and mailbox.rule.inbox else []
    for name in sorted(files, key=len) if mh else files:
        if name in mboxes:
            continue
        if (mh and not name.isdecimal()) or name.endswith(_NEVER_OPENED):
            skipped[_INDEX] += 1
        elif mh:
            is_unseen = any(int(name) in numbers for numbers in unseen)
            yield prefix + name, name, Holds.ONE, _UNREAD if is_unseen else _READ
        else:
            yield prefix + name, name, Holds.ANY, None


def _unseen_in_mh(path: str) -> list[range]:
    sequences = formats.peek(os.path.join(path, ".mh_sequences"))
    unseen = re.search(rb"(?m)^unseen:.*(?:\n[ \t].*)*", sequences)  # unseen: 2-3 5
    spans = re.findall(rb"(\d{1,18})(?:-(\d{1,18}))?", unseen[0]) if unseen else []
    return [range(int(first), int(last or first) + 1) for first, last in spans]


def _apple_entries(root: str, below: str, skipped: Counter[str]) -> Iterator[_Entry]:
    files, directories = listing(os.path.join(root, below))
    for name in files:
        yield os.path.join(root, below, name), below + name, Holds.ANY, None
    for name in directories:
        if name == "Attachments":
            skipped["folder of Apple Mail's attachments"] += 1
        elif not names.has_mbox_suffix(name) and not os.path.islink(f"{root}/{below}{name}"):
            yield from _apple_entries(root, f"{below}{name}/", skipped)


def _picked_entry(path: str) -> _Entry:
    """A file that the user names is read whatever its flags."""
    parent, name = os.path.split(os.path.abspath(path))
    if maildir.around(parent):
        return path, maildir.unique_name(name), Holds.ONE, _READ
    if name.isdecimal() and any(os.path.exists(f"{parent}/{mark}") for mark in MH_MARKERS):
        return path, name, Holds.ONE, _READ
    return path, name, Holds.ANY, None
