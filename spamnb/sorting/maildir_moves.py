"""Move a message between the folders of a Maildir, by one rename, which a kill cannot split."""

import errno
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from string import ascii_lowercase

from spamnb.errors import BadInputError, BusyError
from spamnb.private_files import replacing
from spamnb.stores import maildir

# mbsync and offlineimap keep the message's number in its old folder here.
_UID = re.compile(r",U=\d+")
_KEYWORDS, _KEYWORDS_LOCK = "dovecot-keywords", "dovecot-uidlist.lock"
_LOCK_TRIES, _LOCK_PAUSE_SECONDS = 100, 0.1


class MaildirMover:
    """Moves messages into one folder."""

    def __init__(self, target: str) -> None:
        self._target = target
        _make_maildir(target)
        self._taken = {
            maildir.unique_name(name)
            for part in ("new", "cur")
            for name in os.listdir(os.path.join(target, part))
        }

    def move(self, path: str) -> bool:
        """False if the message is no longer there."""
        if self._rename(path):
            return True
        renamed = maildir.renamed(path)  # a mail program may have changed its flags meanwhile
        return renamed is not None and self._rename(renamed)

    def _rename(self, path: str) -> bool:
        part, name = os.path.split(path)
        source, part = os.path.split(part)
        unique = maildir.unique_name(name)
        # What follows the unique name is such as ":2,FSa".
        flags = self._with_targets_letters(name.removeprefix(unique), source)
        unique = _UID.sub("", unique)
        while unique in self._taken:  # a rename would replace the other message
            head, comma, sizes = unique.partition(",")
            unique = f"{head}_{comma}{sizes}"
        try:
            os.rename(path, os.path.join(self._target, part, unique + flags))
        except FileNotFoundError:
            return False
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            raise BadInputError(
                f"{source} and {self._target} are on different file systems, so mail cannot be "
                "moved safely between them; keep them on one"
            ) from None
        self._taken.add(unique)
        return True

    def _with_targets_letters(self, flags: str, source: str) -> str:
        """Dovecot's keywords are small letters, and each folder numbers them in its own way."""
        if not any(map(str.islower, flags)):
            return flags
        keywords = maildir.keywords_of(source)
        letters = (self._letter_for(keywords[c]) if c in keywords else c for c in flags[3:])
        return flags[:3] + "".join(sorted(letters))

    def _letter_for(self, keyword: str) -> str:
        if letter := _letter_in(maildir.keywords_of(self._target), keyword):
            return letter
        with _dot_lock(os.path.join(self._target, _KEYWORDS_LOCK)):
            keywords = maildir.keywords_of(self._target)
            if letter := _letter_in(keywords, keyword):  # Dovecot has just added it
                return letter
            free = next((c for c in ascii_lowercase if c not in keywords), None)
            if free is None:
                raise BadInputError(
                    f"{self._target} has no letter left for the keyword {keyword}; "
                    "sort this account over IMAP"
                )
            keywords[free] = keyword
            with replacing(os.path.join(self._target, _KEYWORDS), like=self._target) as file:
                for letter, known in sorted(keywords.items()):
                    file.write(f"{ascii_lowercase.index(letter)} {known}\n".encode("latin-1"))
            return free


def _letter_in(keywords: dict[str, str], keyword: str) -> str | None:
    return next((c for c, known in keywords.items() if known.lower() == keyword.lower()), None)


def _make_maildir(path: str) -> None:
    """Whatever is missing of it, with the owner and mode of the folder above."""
    for folder in (path, *(os.path.join(path, part) for part in maildir.PARTS)):
        if not os.path.isdir(folder):
            above = os.stat(os.path.dirname(os.path.abspath(folder)))
            os.mkdir(folder, above.st_mode & 0o777)
            with suppress(PermissionError):
                os.chown(folder, above.st_uid, above.st_gid)


@contextmanager
def _dot_lock(path: str) -> Iterator[None]:
    for _ in range(_LOCK_TRIES):
        with suppress(FileExistsError):
            lock = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644)
            break
        time.sleep(_LOCK_PAUSE_SECONDS)
    else:
        raise BusyError(f"{path} is held; try again, or remove it if Dovecot is not running")
    try:
        # By this, Dovecot can tell a lock whose holder was killed.
        os.write(lock, f"{os.getpid()}:{os.uname().nodename}".encode())
        yield
    finally:
        os.close(lock)
        os.unlink(path)
