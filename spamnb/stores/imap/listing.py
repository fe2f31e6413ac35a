"""The messages in one folder, found by SEARCH, which costs little however many there are."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, cached_property
from struct import pack
from typing import NamedTuple

from spamnb.stores.imap.folders import ImapFolder
from spamnb.stores.marks import Marks, Rule, junk_mark
from spamnb.stores.store import Standing

_LIVE = "UNDELETED", "UNDRAFT"
_DETAILS_A_FETCH = 1000


class Details(NamedTuple):
    size: int = 0
    delivered: float | None = None


class Listing:
    """The messages that meet some SEARCH criteria. Each fact is asked for when first wanted."""

    def __init__(self, folder: ImapFolder, criteria: Sequence[str] = _LIVE) -> None:
        self.folder, self._criteria, self._connection = folder, criteria, folder.connection
        self._status = self._connection.select(folder.mailbox)
        self.validity: int = self._status[b"UIDVALIDITY"]
        self.next_uid: int | None = self._status.get(b"UIDNEXT")
        self.lowest_uid = 1
        """Searches leave out the messages below it."""
        self._details: dict[int, Details] = {}

    @cached_property
    def uids(self) -> list[int]:
        """In the order that the messages came into the folder."""
        return sorted(self.search(*self._criteria, *self.folder.criteria))

    def places(self) -> list["ImapPlace"]:
        return [ImapPlace(self, uid) for uid in self.uids if uid >= self.lowest_uid]

    @cached_property
    def unread(self) -> set[int]:
        return self.search("UNSEEN") if self.folder.rule.inbox else set()

    @cached_property
    def answered(self) -> set[int]:
        return self.search("ANSWERED")

    @cached_property
    def junk_keywords(self) -> dict[int, list[str]]:
        """Junk and not-junk marks, by UID."""
        found: dict[int, list[str]] = {}
        for flag in self._status.get(b"FLAGS", ()):
            if junk_mark([keyword := flag.decode(errors="replace")]) is not None:
                for uid in self.search("KEYWORD", keyword):
                    found.setdefault(uid, []).append(keyword)
        return found

    def search(self, *criteria: str) -> set[int]:
        if not self._status[b"EXISTS"]:  # some servers refuse `*` in an empty folder
            return set()
        self.select()
        with self._connection.talking() as client:
            found = client.search(["UID", f"{self.lowest_uid}:*", *criteria])
        return {
            uid for uid in found if uid >= self.lowest_uid
        }  # `99:*` has the last, even if lower

    def select(self, writable: bool = False) -> None:
        self._connection.return_to(self.folder.mailbox, self.validity, writable)

    def details(self, uid: int) -> Details:
        """Fetched when first wanted, together with those of its neighbours."""
        if uid not in self._details:
            start = bisect_left(self.uids, uid) // _DETAILS_A_FETCH * _DETAILS_A_FETCH
            block = self.uids[start : start + _DETAILS_A_FETCH]
            self.select()
            fetched = self._connection.fetch(block, "RFC822.SIZE", "INTERNALDATE")
            for each in block:
                items = fetched.get(each, {})
                date = items.get(b"INTERNALDATE")
                self._details[each] = Details(
                    items.get(b"RFC822.SIZE") or 0, date.timestamp() if date else None
                )
        return self._details[uid]


class ImapPlace(NamedTuple):
    listing: Listing
    uid: int

    @property
    def source(self) -> str:
        return f"{self.listing.folder.name}:{self.uid}"

    @property
    def size(self) -> int:
        return self.listing.details(self.uid).size

    @property
    def key(self) -> bytes:
        return pack(">QQ", self.listing.validity, self.uid)

    @property
    def version(self) -> bytes:
        """Its content cannot change."""
        return _spelled(self.listing.folder.rule, self.marks)

    @property
    def marks(self) -> Marks:
        listing, uid = self.listing, self.uid
        keywords = listing.junk_keywords.get(uid)
        return Marks(
            read=uid not in listing.unread,
            replied=uid in listing.answered,
            junk=junk_mark(keywords) if keywords else None,
        )

    @property
    def standing(self) -> Standing:
        delivered = self.listing.details(self.uid).delivered
        return self.listing.folder.rule.standing(self.marks, delivered, None)


@cache
def _spelled(rule: Rule, marks: Marks) -> bytes:
    return ascii(tuple(rule.standing(marks, None, None))).encode()
