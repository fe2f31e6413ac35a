"""What every store offers: files on disk, an IMAP account or a table of texts.

A store has folders, a folder has places, and a place holds messages: a file, or one message on a
server. Nothing above this package knows the shape of a path.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from spamnb.parallel.workers import Workers

Result = TypeVar("Result")
Progress = Callable[[int], object]
"""Hears how many more bytes were read."""


class Standing(NamedTuple):
    """What a store says of one message."""

    label: str | None = None
    """The class that its junk mark gives it, or else its folder. None if neither does."""
    in_account: bool = False
    """Mail comes to lie there by itself, unlike in a corpus or a folder named by --ham."""
    sent: bool = False
    """The user wrote it. It names correspondents, and is not learned."""
    read: bool | None = True
    """False for unread mail in an Inbox, and None in an Inbox whose flags do not tell."""
    vouched: bool = False
    """It has a junk or not-junk mark, or the user replied to it."""
    delivered: float | None = None
    """When it reached the account, in seconds since 1970. A move keeps this."""
    unchanged_since: float | None = None
    """It was in this folder by then."""
    mark: str | None = None
    """The label that a junk or not-junk mark stands for."""
    overrules_junk: bool = False
    """It lies in Junk with a not-junk mark, which may be older than its move there."""


class Stored(NamedTuple):
    raw: bytes
    standing: Standing = Standing()


class Skipped(NamedTuple):
    reason: str
    refused: bool
    """The user should hear of it by name."""
    try_again: bool = False
    """The next run should read its place again, even if that has not changed."""


class Folder(Protocol):
    @property
    def name(self) -> str:
        """As the user would write it."""

    @property
    def address(self) -> str:
        """The same from any working directory, and free of secrets. The model keeps it."""

    @property
    def label(self) -> str | None:
        """What it is taken as, in the listing. None if it is left out."""

    @property
    def note(self) -> str:
        """Why."""


class Place(Protocol):
    @property
    def source(self) -> str:
        """How results and warnings name it."""

    @property
    def size(self) -> int: ...

    @property
    def key(self) -> bytes:
        """Tells it from the other places of its folder, and outlasts a change of flags."""

    @property
    def version(self) -> bytes | None:
        """Changes with its content, its flags or its label. None for a pipe, which is always new."""


class Change(NamedTuple):
    """What to do about a place that is new, or has another version."""

    memo: bytes = b""
    """For the next call of `compare`."""
    start: int = 0
    """Where to read from. Past 0, the messages found in it before are still there."""
    standing: Standing | None = None
    """Given if only the flags of its one message changed, so that it need not be read."""


class Store(Protocol):
    def folders(self) -> Sequence[Folder]:
        """Every folder once, also those that are left out. Raises if the store cannot be used."""

    def bookmark(self, folder: Folder, last: bytes | None) -> bytes | None:
        """Called before `places`, with what it gave in the last run. None for a folder on disk."""

    def places(self, folder: Folder, skipped: Counter[str]) -> Iterable[Place]:
        """All that the folder holds now. `skipped` counts the rest by reason."""

    def compare(self, place: Place, memo: bytes | None) -> Change:
        """`memo` is from the last time that the place was read, if it ever was."""

    def read(
        self,
        function: Callable[[Stored], Result],
        starts: Sequence[tuple[Place, int]],
        workers: Workers = Workers(),
        progress: Progress | None = None,
    ) -> Iterator[tuple[Place, str, Result | Skipped]]:
        """Each message's place, source and result, in order. `function` may run in a worker."""
