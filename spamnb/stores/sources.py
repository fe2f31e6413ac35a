"""The mail that a user names for training, evaluating or vectorising, as one `Store`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from spamnb.errors import MissingInputError
from spamnb.parallel.workers import Workers
from spamnb.stores.file_store import FileStore
from spamnb.stores.imap.secret import Secret
from spamnb.stores.imap.url import is_url
from spamnb.stores.plan import plan_files
from spamnb.stores.store import Change, Folder, Place, Progress, Result, Skipped, Store, Stored
from spamnb.stores.texts.options import TextOptions


class Sources(NamedTuple):
    corpora: Sequence[str] = ()
    """Paths whose layout says what is ham and what is spam."""
    spam: Sequence[str] = ()
    ham: Sequence[str] = ()
    unlabelled: Sequence[str] = ()
    texts: TextOptions = TextOptions()
    secret: Secret | None = None
    """For IMAP accounts."""

    @property
    def paths(self) -> list[str]:
        return [*self.corpora, *self.spam, *self.ham, *self.unlabelled]

    def store(
        self,
        classes: Sequence[str] = (),
        kept_classes: Sequence[str] = (),
        skip: Sequence[str] = (),
    ) -> Store:
        """`classes` must be in some corpus; `kept_classes` count where a corpus has them."""
        every_class = [*kept_classes, *classes]
        needs_junk = not self.spam and not every_class
        urls, on_disk = self._split(is_url)
        texts, files = on_disk._split(self.texts.holds_texts)
        stores: list[Store] = []
        if files.paths:
            plan = plan_files(files.corpora, files._named(), every_class, skip, needs_junk)
            stores.append(FileStore(plan))
        if urls.paths:
            from spamnb.stores.imap.store import open_accounts  # IMAPClient is slow to import

            secret = self.secret or Secret()
            stores.append(
                open_accounts(urls.corpora, urls._named(), every_class, skip, secret, needs_junk)
            )
        if texts.paths:
            from spamnb.stores.texts.store import TextStore

            stores.append(TextStore(texts.corpora, texts._named(), self.texts, every_class))
        store = stores[0] if len(stores) == 1 else _Several(stores)
        for name in classes:
            if all(name not in _labels(folder) for folder in store.folders()):
                raise MissingInputError(f"no corpus has a folder named {name}; check --class")
        return store

    def _named(self) -> dict[str, Sequence[str]]:
        return {"spam": self.spam, "ham": self.ham, "unlabelled": self.unlabelled}

    def _split(self, belongs: Callable[[str], bool]) -> tuple["Sources", "Sources"]:
        """The paths that belong to some store, and the others."""
        chosen = set(filter(belongs, self.paths))

        def only(wanted: bool) -> Sources:
            corpora, spam, ham, unlabelled = (
                [path for path in paths if (path in chosen) == wanted]
                for paths in (self.corpora, self.spam, self.ham, self.unlabelled)
            )
            return Sources(corpora, spam, ham, unlabelled)

        return only(True), only(False)


def _labels(folder: Folder) -> Sequence[str | None]:
    """A table has those of its rows."""
    return getattr(folder, "labels", [folder.label])


class _Several:
    """Hands each folder and place to the store that it came from."""

    def __init__(self, stores: Sequence[Store]) -> None:
        self._folders = {
            folder.address: (folder, store) for store in stores for folder in store.folders()
        }
        # By identity, as two stores may have equal places. Holding a place keeps its id its own.
        self._places: dict[int, tuple[Place, Store]] = {}

    def folders(self) -> Sequence[Folder]:
        return [folder for folder, _ in self._folders.values()]

    def bookmark(self, folder: Folder, last: bytes | None) -> bytes | None:
        return self._folders[folder.address][1].bookmark(folder, last)

    def places(self, folder: Folder, skipped: Counter[str]) -> Iterator[Place]:
        _, store = self._folders[folder.address]
        for place in store.places(folder, skipped):
            self._places[id(place)] = place, store
            yield place

    def compare(self, place: Place, memo: bytes | None) -> Change:
        return self._store_of(place).compare(place, memo)

    def read(
        self,
        function: Callable[[Stored], Result],
        starts: Sequence[tuple[Place, int]],
        workers: Workers = Workers(),
        progress: Progress | None = None,
    ) -> Iterator[tuple[Place, str, Result | Skipped]]:
        for store, some in groupby(starts, lambda start: self._store_of(start[0])):
            yield from store.read(function, list(some), workers, progress)

    def _store_of(self, place: Place) -> Store:
        return self._places[id(place)][1]
