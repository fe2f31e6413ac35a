"""An account on a server, as a `Store`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from struct import Struct
from typing import cast

from spamnb.errors import BadInputError, MissingInputError, UsageError
from spamnb.parallel.workers import Workers
from spamnb.stores.imap.connection import Connection
from spamnb.stores.imap.download import download
from spamnb.stores.imap.folders import INBOX, ImapFolder, junk_among, list_folders, server_spelling
from spamnb.stores.imap.listing import ImapPlace, Listing
from spamnb.stores.imap.secret import Secret
from spamnb.stores.imap.url import Url, parse_url
from spamnb.stores.in_memory import map_messages
from spamnb.stores.roles import Use
from spamnb.stores.store import Change, Folder, Place, Progress, Result, Skipped, Stored

FIRST_RUN_MESSAGES = 3000  # of each folder

_MESSAGES_A_BATCH = 125
_BOOKMARK = Struct(">QQ")  # UIDVALIDITY, and the lowest UID that counts
_WAS_READ = b"read"


class ImapStore:
    def __init__(self, folders: Sequence[ImapFolder]) -> None:
        self._folders = folders
        self._bookmarked: dict[str, Listing] = {}

    def folders(self) -> Sequence[ImapFolder]:
        return self._folders

    def bookmark(self, folder: Folder, last: bytes | None) -> bytes:
        """Has `places` go back as far as the first run did, however much has arrived since."""
        assert isinstance(folder, ImapFolder)
        listing = Listing(folder)
        validity, lowest_uid = _BOOKMARK.unpack(last) if last else (None, 1)
        if validity == listing.validity:
            listing.lowest_uid = lowest_uid
        elif len(listing.uids) > FIRST_RUN_MESSAGES:
            listing.lowest_uid = listing.uids[-FIRST_RUN_MESSAGES]
        self._bookmarked[folder.address] = listing
        return _BOOKMARK.pack(listing.validity, listing.lowest_uid)

    def places(self, folder: Folder, skipped: Counter[str]) -> list[ImapPlace]:
        """Without a bookmark, the newest few thousand."""
        if folder.label is None:
            return []
        if folder.address not in self._bookmarked:
            self.bookmark(folder, None)
        listing = self._bookmarked.pop(folder.address)
        places = listing.places()
        if older := len(listing.uids) - len(places):
            skipped[f"older than the newest {FIRST_RUN_MESSAGES} of a folder"] += older
        return places

    def compare(self, place: Place, memo: bytes | None) -> Change:
        assert isinstance(place, ImapPlace)
        return Change(_WAS_READ, standing=place.standing if memo == _WAS_READ else None)

    def read(
        self,
        function: Callable[[Stored], Result],
        starts: Sequence[tuple[Place, int]],
        workers: Workers = Workers(),
        progress: Progress | None = None,
    ) -> Iterator[tuple[ImapPlace, str, Result | Skipped]]:
        """Workers read one batch while the next is fetched. No mail is sent on to a cluster."""
        messages = (
            (place, raw if isinstance(raw, Skipped) else Stored(raw, place.standing))
            for place, raw in download(cast("ImapPlace", place) for place, _ in starts)
        )
        local = workers._replace(cluster=None)
        for place, result in map_messages(function, messages, local, _MESSAGES_A_BATCH):
            yield place, place.source, result
            if progress:
                progress(place.size)


def open_accounts(
    corpora: Sequence[str],
    named: Mapping[str, Sequence[str]],
    classes: Sequence[str],
    skip: Sequence[str],
    secret: Secret,
    needs_junk: bool,
) -> ImapStore:
    """Whole accounts, and the folders that --spam, --ham and --unlabelled name, by label."""
    accounts = list(map(parse_url, corpora))
    by_option = [(label, parse_url(text)) for label in named for text in named[label]]
    listed: dict[str, list[ImapFolder]] = {}
    for url in (*accounts, *(url for _, url in by_option)):
        if url.account not in listed:
            listed[url.account] = list_folders(Connection(url, secret), classes, skip)
    chosen: dict[str, ImapFolder] = {}
    for url in accounts:
        remedy = f"name the mail with --ham {url.account}/FOLDER and --spam {url.account}/FOLDER"
        if url.folder:
            raise BadInputError(
                f"{url.of_folder(url.folder)} is one folder and does not say what is spam; {remedy}"
            )
        if needs_junk and not junk_among(listed[url.account]):
            raise BadInputError(f"{url.account} has no Junk or Spam folder; {remedy}")
        chosen |= {folder.address: folder for folder in listed[url.account]}
    labels: dict[str, str] = {}
    for label, url in by_option:
        folder = _folder_named(url, listed[url.account])
        if (other := labels.setdefault(folder.address, label)) != label:
            raise UsageError(f"{folder.name} is named as {other} and as {label}; choose one")
        is_inbox = label == "ham" and folder.mailbox == INBOX
        chosen[folder.address] = folder.taken_as(Use(label, f"named by --{label}"), is_inbox)
    return ImapStore(list(chosen.values()))


def read_urls(
    function: Callable[[Stored], Result], texts: Sequence[str], workers: Workers, secret: Secret
) -> Iterator[tuple[ImapPlace, str, Result | Skipped]]:
    """All of a folder, all of an account's Inbox, or the message that `FOLDER:UID` picks."""
    listed: dict[str, list[ImapFolder]] = {}
    for url in list(map(parse_url, texts)):
        if url.account not in listed:
            listed[url.account] = list_folders(Connection(url, secret))
        folders = listed[url.account]
        starts = [(place, 0) for place in _places_named(url, folders)]
        yield from ImapStore(folders).read(function, starts, workers)


def _places_named(url: Url, folders: Sequence[ImapFolder]) -> list[ImapPlace]:
    name, _, uid = url.folder.rpartition(":")
    if not (uid.isascii() and uid.isdecimal()) or url.folder in (f.mailbox for f in folders):
        return Listing(_folder_named(url, folders)).places()
    listing = Listing(_folder_named(url._replace(folder=name), folders))
    if int(uid) not in listing.uids:
        raise MissingInputError(f"{listing.folder.name} has no message {uid}; check the number")
    return [ImapPlace(listing, int(uid))]


def _folder_named(url: Url, folders: Sequence[ImapFolder]) -> ImapFolder:
    wanted = server_spelling(url.folder or INBOX)
    for folder in folders:
        if folder.mailbox == wanted:
            return folder._replace(criteria=())
    raise MissingInputError(
        f"{url.account} has no such folder; `spamnb train --dry-run {url.account}` lists them"
    )
