"""Find the mail folders under a path, however their program nests them."""

import os
import stat
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from spamnb.errors import BadInputError, MissingInputError
from spamnb.stores import compression, formats, maildir, mbox, names
from spamnb.stores.marks import Rule

MH_MARKERS = (".mh_sequences", ".xmhcache", ".claws_mark", ".sylpheed_mark")
OWN_DESCRIPTORS = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")
PICKED_FROM = (
    "//"  # in an address, after the folder that files were picked from; no real path has it
)

_NO_MBOX = (".eml", ".emlx", ".msf", ".dat", ".json", ".html", ".sqlite", ".lock", ".plist")
_APPLES_FILES = ("Info.plist", "mbox", "table_of_contents")
# A directory with more files than this holds messages, and opening each would be slow.
_MOST_MBOXES = 300


class Kind(Enum):
    MAILDIR = auto()
    DIRECTORY = auto()  # of message files, as in MH
    APPLE = auto()  # Name.mbox, a tree of directories
    MBOX = auto()
    PIPE = auto()
    PICKED = auto()  # those files of one folder that the user named


class Mailbox(NamedTuple):
    """The `Folder` of the file stores."""

    name: str
    """Its path."""
    address: str
    kind: Kind
    lineage: tuple[str, ...] = ()
    """The names of the folders from below the path that the user gave, down to this one."""
    subfolder: bool = False
    """It is nested in another mailbox, and not merely kept in the same directory tree."""
    hidden: bool = False
    files: tuple[str, ...] = ()
    """The paths that were PICKED, or the names in a DIRECTORY that are mailboxes of their own."""
    label: str | None = None
    note: str = ""
    rule: Rule = Rule()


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


def mailbox_at(path: str) -> Mailbox:
    """The folder of a file that the user named: the mbox that it is, or the one it was picked from."""
    if not stat.S_ISREG(stat_input(path).st_mode) or path.startswith(OWN_DESCRIPTORS):
        return Mailbox(path, path, Kind.PIPE)
    parent, name = os.path.split(path)
    directory = os.path.realpath(parent)
    owner = maildir.around(directory)
    if not owner and _is_named_mbox(path, name):
        return Mailbox(path, os.path.realpath(path), Kind.MBOX)
    return Mailbox(path, owner or directory, Kind.PICKED, files=(path,))


def mailboxes_under(
    path: str, in_account: bool = False, mboxes_at_top: bool = False
) -> Iterator[Mailbox]:
    """The directory itself, then every folder below it. Links may lead to one folder twice.

    A file of one message is a folder in an account, and elsewhere only with `mboxes_at_top`.
    """
    return _Walk(path, in_account, mboxes_at_top or in_account).directory(path, (), False)


def mailboxes_beside(path: str) -> Iterator[Mailbox]:
    """The subfolders that lie next to their parent: `Work.sbd/2021` and `.Work.2021`."""
    path = path.rstrip("/")
    parent, own = os.path.split(path)
    walk = _Walk(path, in_account=True, mboxes_at_top=True)
    if os.path.isdir(path + ".sbd"):
        yield from walk.directory(path + ".sbd", (), subfolder=True)
    if own.strip(".") and maildir.is_maildir(path):
        for name in listing(parent or ".")[1]:
            child = os.path.join(parent, name)
            if name.startswith(own + ".") and maildir.is_maildir(child):
                yield from walk.directory(child, names.levels(name[len(own) :]), subfolder=True)


def listing(path: str) -> tuple[list[str], list[str]]:
    """The names of a directory's files and of its directories, in order. Empty if unreadable."""
    files: list[str] = []
    directories: list[str] = []
    try:
        with os.scandir(path) as entries:
            for entry in entries:
                is_directory = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
                (directories if is_directory else files).append(entry.name)
    except OSError:
        return [], []
    return sorted(files), sorted(directories)


def is_mh(files: list[str]) -> bool:
    if any(marker in files for marker in MH_MARKERS):
        return True
    # MH renames a deleted message to ,N or #N. Years alone are more likely to name mboxes.
    numbers = (name.lstrip(",#") for name in files if not name.startswith("."))
    return all(map(str.isdecimal, numbers)) and any(len(name) < 4 for name in files)


class _Walk:
    def __init__(self, root: str, in_account: bool, mboxes_at_top: bool) -> None:
        self._root = os.path.join(os.path.realpath(root), "")
        self._in_account = in_account
        self._mboxes_at_top = mboxes_at_top
        self._entered: list[str] = []

    def directory(self, path: str, lineage: tuple[str, ...], subfolder: bool) -> Iterator[Mailbox]:
        real = os.path.realpath(path)
        if real not in self._entered:  # or a link has led us in a circle
            self._entered.append(real)
            yield from self._folders(path, real, lineage, subfolder)
            self._entered.pop()

    def _folders(
        self, path: str, real: str, lineage: tuple[str, ...], subfolder: bool
    ) -> Iterator[Mailbox]:
        files, directories = listing(path)
        own = Mailbox(path, real, Kind.DIRECTORY, lineage, subfolder)
        mboxes: list[str] = []
        if maildir.around(real):
            yield own._replace(kind=Kind.MAILDIR)
        elif maildir.is_maildir(path):
            yield own._replace(kind=Kind.MAILDIR)
            directories = [name for name in directories if not maildir.is_own(name)]
            # One delivery in Maildir's form is enough to put cur/ and new/ among mbox files.
            others = [name for name in files if not maildir.is_bookkeeping(name)]
            mboxes, subfolder = self._mboxes_among(path, others, at_top=not lineage), True
        elif _is_apple_mailbox(real, files):
            yield own._replace(kind=Kind.APPLE)
            directories = list(filter(names.has_mbox_suffix, directories))
        else:
            mboxes = self._mboxes_among(path, files, at_top=not lineage)
            if not (_only_holds_subfolders(os.path.basename(real)) and (lineage or subfolder)):
                yield own._replace(files=tuple(mboxes))
        for name in mboxes:
            child, below = os.path.join(path, name), lineage + names.levels(name)
            if not self._is_alias(child):
                yield Mailbox(child, os.path.realpath(child), Kind.MBOX, below, subfolder)
        for name in directories:
            child, below = os.path.join(path, name), lineage + names.levels(name)
            # Thunderbird makes copies in .mozmsgs for the desktop's search.
            if name.endswith(".mozmsgs") or self._is_alias(child):
                continue
            if name[0] != "." or _only_holds_subfolders(name) or maildir.is_maildir(child):
                yield from self.directory(child, below, subfolder)
            else:
                yield Mailbox(child, os.path.realpath(child), Kind.DIRECTORY, below, hidden=True)

    def _is_alias(self, path: str) -> bool:
        """Whether it is a link to a Junk, Trash or the like that the walk finds under that name."""
        if not os.path.islink(path) or names.role(os.path.basename(path)):
            return False
        target = os.path.realpath(path)
        return target.startswith(self._root) and names.role(os.path.basename(target)) is not None

    def _mboxes_among(self, path: str, files: list[str], at_top: bool) -> list[str]:
        """Those that are folders. Any other is still split if it proves to hold several messages."""
        indexed = {name.removesuffix(".msf") for name in files if name.endswith(".msf")}
        expected = (at_top and self._mboxes_at_top) or path.endswith(".sbd")
        worth_a_look = expected or (len(files) <= _MOST_MBOXES and not is_mh(files))
        return [
            name
            for name in files
            if name in indexed
            or names.has_mbox_suffix(name)
            or (worth_a_look and self._looks_like_mbox(path, name, expected))
        ]

    def _looks_like_mbox(self, directory: str, name: str, expected: bool) -> bool:
        if name.startswith(".") or name.lower().endswith(_NO_MBOX):
            return False
        numbered = name[0].isdecimal()
        if numbered and not expected and not self._in_account:
            return False
        path = os.path.join(directory, name)
        if not os.path.isfile(path):
            return False
        if names.is_role_name(name):
            return True
        head = formats.peek(path)
        first = mbox.first_separator(head)
        if head.partition(b"\n")[2].startswith(b" "):
            return False  # procmail's log has From lines too
        if expected or (self._in_account and not numbered):
            return first is not None or not head or head.startswith(compression.MAGIC)
        return first is not None and len(list(mbox.split([head[first:]], True, len(head)))) > 1


def _only_holds_subfolders(name: str) -> bool:
    """Thunderbird's `Work.sbd` and KMail's `.Work.directory`."""
    return name.endswith(".sbd") or (name.startswith(".") and name.endswith(".directory"))


def _is_apple_mailbox(real: str, files: list[str]) -> bool:
    """Also as Apple Mail exports one, with all of its mail in a file named mbox."""
    return real.lower().endswith(".mbox") and all(
        name in _APPLES_FILES or name.startswith(".") or name.endswith(".emlx") for name in files
    )


def _is_named_mbox(path: str, name: str) -> bool:
    if names.has_mbox_suffix(name) or names.is_role_name(name) or os.path.exists(path + ".msf"):
        return True
    # A bare name, such as /var/mail/user.
    return "." not in name and not name.isdecimal() and formats.peek(path).startswith(b"From ")
