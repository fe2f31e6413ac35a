"""Keep scorers open for as long as their files stay the same."""

import errno
import os
import stat
from contextlib import suppress
from typing import NamedTuple

from spamnb.errors import NoModelError
from spamnb.scoring.folder import OVERLAY, TABLES, TRACES
from spamnb.scoring.scorer import Scorer
from spamnb.server.config import CACHED_MODELS
from spamnb.server.users.personal import PersonalScorer
from spamnb.server.users.traces import Trace, read_traces

_Version = tuple[int, int, int, int] | None


class _Open(NamedTuple):
    versions: list[_Version]
    scorer: Scorer
    traces: dict[bytes, Trace]


class Models:
    def __init__(self, site: str) -> None:
        self._site = site
        self._open: dict[str, _Open] = {}
        """By folder, the last used last."""

    def site(self) -> Scorer:
        return self._current(self._site).scorer

    def load_site(self) -> None:
        """Read its weights now, which the first requests would otherwise fetch one by one."""
        with suppress(Exception):  # each request will report the fault
            for column in self.site().weights.columns:
                column.load()

    def scorer(self, user_folder: str | None) -> Scorer | PersonalScorer:
        """The site's, with the user's own on top if they have one."""
        own = site = None
        if user_folder:
            refuse_links(user_folder)
            with suppress(NoModelError):
                own = self._current(user_folder)
        if own is None:
            return self.site()
        with suppress(NoModelError):
            site = self.site()
        return PersonalScorer(own.scorer, site, own.traces)

    def _current(self, folder: str) -> _Open:
        is_site = folder == self._site
        # Looked at before opening, so that a change in between is found by the next request.
        files = (TABLES, OVERLAY) if is_site else (TABLES, OVERLAY, TRACES)
        versions = [_version(f"{folder}/{name}") for name in files]
        entry = self._open.pop(folder, None)
        if entry is None or entry.versions != versions:
            entry = _Open(versions, Scorer.open(folder), {} if is_site else read_traces(folder))
        self._open[folder] = entry
        if len(self._open) > CACHED_MODELS:
            del self._open[next(iter(self._open))]
        return entry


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
