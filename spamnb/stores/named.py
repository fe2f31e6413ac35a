"""Read the mail that paths and URLs name, without labels: for `classify`, `learn` and the like."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import TYPE_CHECKING

from spamnb.errors import MissingInputError
from spamnb.parallel.workers import Workers
from spamnb.stores.bulk import map_mail, result_for
from spamnb.stores.files import find_files
from spamnb.stores.imap.url import is_url
from spamnb.stores.reading import read_whole
from spamnb.stores.store import Place, Result, Skipped, Stored
from spamnb.stores.texts.options import TextOptions

if TYPE_CHECKING:
    from spamnb.stores.imap.secret import Secret

_Found = Iterator[tuple[Place, str, Result | Skipped]]
_URL, _NUMBERED, _TABLE, _FILES = "url", "numbered", "table", "files"


def read_named(
    function: Callable[[Stored], Result],
    paths: Sequence[str],
    skipped: Counter[str],
    workers: Workers,
    secret: "Secret | None",
) -> Iterator[tuple[str, Result | Skipped]]:
    """Each message's source and result, in order. A bad path raises before any is read."""
    readers: list[_Found[Result]] = []
    for (kind, file), group in groupby(paths, _kind_and_file):
        some = list(group)
        if kind == _URL:
            readers.append(_read_urls(function, some, workers, secret))
        elif kind == _NUMBERED:
            readers.append(_read_numbered(function, file, some))
        elif kind == _TABLE:
            readers.append(_read_table(function, file, workers))
        else:
            files = chain.from_iterable([find_files(path, skipped) for path in some])
            readers.append(map_mail(function, ((each, 0) for each in files), workers))
    return ((source, result) for reader in readers for _, source, result in reader)


def numbered_file(path: str) -> str | None:
    """The mbox or table in `FILE:N`, unless a file has that whole name."""
    file, _, number = path.rpartition(":")
    numbered = number.isdecimal() and not os.path.exists(path) and os.path.isfile(file)
    return file if numbered else None


def _kind_and_file(path: str) -> tuple[str, str]:
    """Neighbouring paths for which this is the same are read together."""
    if is_url(path):
        return _URL, ""
    if file := numbered_file(path):
        return _NUMBERED, file
    return (_TABLE, path) if TextOptions().is_table(path) else (_FILES, "")


def _read_urls(
    function: Callable[[Stored], Result],
    urls: Sequence[str],
    workers: Workers,
    secret: "Secret | None",
) -> _Found[Result]:
    from spamnb.stores.imap.secret import Secret
    from spamnb.stores.imap.store import read_urls  # IMAPClient is slow to import

    return read_urls(function, urls, workers, secret or Secret())


def _read_table(
    function: Callable[[Stored], Result], path: str, workers: Workers
) -> _Found[Result]:
    from spamnb.stores.texts.store import TextStore

    store = TextStore([], {"unlabelled": [path]}, TextOptions())
    places = (place for folder in store.folders() for place in store.places(folder, Counter()))
    return store.read(function, [(place, 0) for place in places], workers)


def _read_numbered(
    function: Callable[[Stored], Result], path: str, sources: Sequence[str]
) -> _Found[Result]:
    """The messages of one file that these sources name, found in one pass."""
    wanted, found = set(sources), {}
    for place, source, item in _numbered_items(path):
        if source in wanted:
            found[source] = place, item
            if len(found) == len(wanted):
                break
    if missing := [source for source in sources if source not in found]:
        number = missing[0].rpartition(":")[2]
        raise MissingInputError(f"{path} has no message {number}; check the number")
    for source in sources:
        place, item = found[source]
        yield place, source, result_for(function, item)


def _numbered_items(path: str) -> Iterable[tuple[Place, str, Stored | Skipped]]:
    if TextOptions().is_table(path):
        return _read_table(lambda stored: stored, path, Workers(1))
    file = next(find_files(path, Counter()))
    return ((file, f"{path}:{number}", item) for number, item in enumerate(read_whole(file), 1))
