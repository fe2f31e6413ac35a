"""Keep scorers open for as long as their files stay the same."""

import errno
import os
import stat
from contextlib import suppress

from spamnb.errors import NoModelError
from spamnb.scoring.folder import OVERLAY, TABLES
from spamnb.scoring.scorer import Scorer
from spamnb.server.config import CACHED_MODELS

_ENOUGH_CORRECTIONS = 100
_Version = tuple[int, int, int, int] | None


class Models:
    def __init__(self, site: str) -> None:
        self._site = site
        self._open: dict[str, tuple[tuple[_Version, _Version], Scorer]] = {}

    def scorer(self, user_folder: str | None) -> Scorer:
        """The site's, until the user's own has learned enough to do as well."""
        own = None
        if user_folder:
            refuse_links(user_folder)
            with suppress(NoModelError):
                own = self._current(user_folder)
        if own is None or not own.trained:
            return self._current(self._site)
        if _is_a_few_corrections(own):
            with suppress(NoModelError):
                if (site := self._current(self._site)).trained:
                    return site
        return own

    def _current(self, folder: str) -> Scorer:
        # Looked at before opening, so that a change in between is found by the next request.
        versions = _version(f"{folder}/{TABLES}"), _version(f"{folder}/{OVERLAY}")
        entry = self._open.pop(folder, None)
        if entry is None or entry[0] != versions:
            entry = versions, Scorer.open(folder)
        self._open[folder] = entry
        if len(self._open) > CACHED_MODELS:
            del self._open[next(iter(self._open))]
        return entry[1]


def _is_a_few_corrections(scorer: Scorer) -> bool:
    """Such a model misses most spam, so a user who corrects would be worse off than one who does not."""
    messages = scorer.messages
    only_corrections = scorer.facts.corrections >= sum(messages.values())
    return only_corrections and min(messages["ham"], messages["spam"]) < _ENOUGH_CORRECTIONS


def refuse_links(user_folder: str) -> None:
    """A link could lead out of the models folder, and opening a pipe would never return."""
    try:
        if stat.S_ISDIR(os.lstat(user_folder).st_mode):
            with os.scandir(user_folder) as entries:
                if all(
                    entry.is_file(follow_symlinks=False) or entry.is_dir(follow_symlinks=False)
                    for entry in entries
                ):
                    return
    except FileNotFoundError:
        return
    raise OSError(errno.EPERM, "A user's model must be a real folder of real files", user_folder)


def _version(path: str) -> _Version:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
