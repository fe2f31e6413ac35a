"""Find the files that may hold mail under a path. What they do hold is for reading.py to say."""

import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spamnb.errors import BadInputError, MissingInputError
from spamnb.stores import maildir, names

# A rule is one of these three, then any of the marks below.
BY_CONTENT = "content"
SINGLE = "single"  # one message, whatever its body holds
STREAM = "stream"  # a pipe: readable once, and only by the process that was given it
READ_ONLY = "+read"  # unread mail is left out
UNREAD = "+unread"  # the whole file is unread mail, as its name or its folder says
GMAIL = "+gmail"  # each message's Gmail labels give its label

_MH_MARKERS = (".mh_sequences", ".xmhcache", ".claws_mark", ".sylpheed_mark")
_OWN_DESCRIPTORS = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")
_INDEX = "index or other non-mail file"


class MailFile(NamedTuple):
    path: str
    size: int
    mtime_ns: int
    folder: str  # the real path of the Maildir, the directory or the mbox that holds the mail
    label: str | None
    rule: str


def find_files(
    path: str | os.PathLike[str],
    label: str | None,
    skipped: Counter[str],
    marks: str = "",
    recursive: bool = True,
) -> Iterator[MailFile]:
    """The files in order of name. A bad path raises at once; the rest is lazy."""
    path = os.fspath(path)
    status = stat_input(path)
    if stat.S_ISDIR(status.st_mode):
        in_apple_mailbox = names.has_mbox_suffix(os.path.basename(path))
        return _Walk(label, skipped, marks, recursive, in_apple_mailbox).directory(path)
    folder, rule = _place_of_named_file(path, status)
    return iter([MailFile(path, status.st_size, status.st_mtime_ns, folder, label, rule + marks)])


def stat_input(path: str) -> os.stat_result:
    """The status of a path that the user named."""
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise MissingInputError(f"{path} does not exist; check the path") from None
    except OSError as error:
        raise BadInputError(
            f"cannot read {path}: {error.strerror}; check the path and its permissions"
        ) from None
    return status


def _place_of_named_file(path: str, status: os.stat_result) -> tuple[str, str]:
    """Its folder and rule, which should be those that a walk through its directory gives it."""
    if not stat.S_ISREG(status.st_mode) or path.startswith(_OWN_DESCRIPTORS):
        return path, STREAM
    parent, name = os.path.split(path)
    directory = os.path.realpath(parent)
    if owner := _maildir_around(directory):
        return owner, SINGLE
    if name.isdecimal() and any(os.path.exists(f"{directory}/{mark}") for mark in _MH_MARKERS):
        return directory, SINGLE
    if _named_as_mbox(name, os.path.exists(path + ".msf")) or _is_spool(path, name):
        return os.path.realpath(path), BY_CONTENT
    return directory, BY_CONTENT


def _maildir_around(directory: str) -> str | None:
    parent, name = os.path.split(directory)
    return parent if name in maildir.PARTS and maildir.is_maildir(parent) else None


def _named_as_mbox(name: str, has_index: bool) -> bool:
    return has_index or names.has_mbox_suffix(name) or names.role(name) is not None


def _is_spool(path: str, name: str) -> bool:
    """An mbox with a bare name, such as /var/mail/user."""
    if "." in name or name.isdecimal():
        return False
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(5) == b"From "
    except OSError:
        return False


def _is_mh(files: list[str]) -> bool:
    if any(marker in files for marker in _MH_MARKERS):
        return True
    # MH renames a deleted message to ,N or #N. Years alone are more likely to name mboxes.
    numbers = (name.lstrip(",#") for name in files if not name.startswith("."))
    return all(map(str.isdecimal, numbers)) and any(len(name) < 4 for name in files)


class _Walk:
    def __init__(
        self,
        label: str | None,
        skipped: Counter[str],
        marks: str,
        recursive: bool,
        in_apple_mailbox: bool,
    ):
        self.label = label
        self.skipped = skipped
        self.marks = marks
        self.recursive = recursive
        self.in_apple_mailbox = in_apple_mailbox
        self.visited: set[str] = set()

    def directory(self, path: str) -> Iterator[MailFile]:
        real = os.path.realpath(path)
        if real in self.visited:
            return
        self.visited.add(real)
        if maildir.is_maildir(path):
            yield from self._whole_maildir(path, real)
        elif owner := _maildir_around(real):
            yield from self._maildir_messages([path], owner)
        else:
            yield from self._plain(path, real)

    def _whole_maildir(self, path: str, real: str) -> Iterator[MailFile]:
        for name, is_directory in self._listing(path):
            if not is_directory:
                self.skipped[_INDEX] += 1
            elif name not in maildir.PARTS and self.recursive:
                self.skipped["folder inside a Maildir"] += 1
        for _ in self._listing(os.path.join(path, "tmp")):
            self.skipped["still being delivered"] += 1
        # Mail moves from new/ to cur/, so in this order none is missed.
        return self._maildir_messages([os.path.join(path, part) for part in ("new", "cur")], real)

    def _maildir_messages(self, parts: Iterable[str], folder: str) -> Iterator[MailFile]:
        found: dict[str, str] = {}
        for part in parts:
            prefix = os.path.join(part, "")
            listing = self._listing(part)
            moved = {maildir.unique_name(name) for name, _ in listing} if found else set()
            found = {name: at for name, at in found.items() if name not in moved}
            found.update((name, prefix) for name, is_directory in listing if not is_directory)
        # Thunderbird's Maildir has no new/, and keeps its flags in each message's header.
        read_only = READ_ONLY in self.marks and os.path.isdir(os.path.join(folder, "new"))
        rule = SINGLE + (self.marks.replace(READ_ONLY, "") if read_only else self.marks)
        for name in sorted(found):
            if name.startswith("."):
                self.skipped[_INDEX] += 1
            elif reason := maildir.reason_to_leave_out(name):
                self.skipped[reason] += 1
            else:
                mark = UNREAD if read_only and maildir.is_unread(name) else ""
                if file := self._file(found[name] + name, folder, rule + mark):
                    yield file

    def _plain(self, path: str, real: str) -> Iterator[MailFile]:
        listing = self._listing(path)
        files = [name for name, is_directory in listing if not is_directory]
        mh = _is_mh(files)
        if mh:
            listing.sort(key=lambda entry: (len(entry[0]), entry[0]))
        indexed = {name.removesuffix(".msf") for name in files if name.endswith(".msf")}
        prefix, rule = os.path.join(path, ""), (SINGLE if mh else BY_CONTENT) + self.marks
        for name, is_directory in listing:
            if is_directory and not self._enters(name):
                continue
            if is_directory and name == "Attachments" and ".mbox/" in f"{real}/":
                self.skipped["folder of Apple Mail's attachments"] += 1
            elif (is_directory or name in indexed) and (reason := self._reason_to_stay_out(name)):
                self.skipped[reason] += 1
            elif is_directory:
                yield from self.directory(prefix + name)
            elif (mh and not name.isdecimal()) or name.endswith(".msf"):
                self.skipped[_INDEX] += 1
            else:
                mbox = not name.endswith(".eml") and _named_as_mbox(name, name in indexed)
                folder = os.path.realpath(prefix + name) if mbox else real
                if file := self._file(prefix + name, folder, rule):
                    yield file

    def _enters(self, name: str) -> bool:
        # Apple Mail keeps one mailbox's messages in a tree of directories under Name.mbox.
        return self.recursive or (self.in_apple_mailbox and not names.has_mbox_suffix(name))

    def _reason_to_stay_out(self, name: str) -> str | None:
        """Why a folder does not share the label of the one that holds it."""
        if name.startswith("."):
            return "hidden folder"
        role = names.role(name)
        foreign = role in (names.TRASH, names.DRAFTS) or (
            role == names.JUNK and self.label != "spam"
        )
        return f"{role} folder" if foreign and self.label is not None else None

    def _listing(self, path: str) -> list[tuple[str, bool]]:
        """Each name, and whether it is a directory."""
        try:
            with os.scandir(path) as entries:
                return sorted(
                    (entry.name, os.path.isdir(entry) if entry.is_symlink() else entry.is_dir())
                    for entry in entries
                )
        except FileNotFoundError:
            return []
        except OSError:
            self.skipped["unreadable folder"] += 1
            return []

    def _file(self, path: str, folder: str, rule: str) -> MailFile | None:
        try:
            status = os.stat(path)
        except FileNotFoundError:
            if rule.startswith(SINGLE) and (moved := maildir.renamed(path)):
                return self._file(moved, folder, rule)
            self.skipped["moved or removed"] += 1
            return None
        except OSError:
            self.skipped["unreadable file"] += 1
            return None
        if not stat.S_ISREG(status.st_mode):
            self.skipped[_INDEX] += 1
            return None
        return MailFile(path, status.st_size, status.st_mtime_ns, folder, self.label, rule)
