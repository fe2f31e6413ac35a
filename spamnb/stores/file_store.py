"""Mail on disk, as a `Store`."""

import struct
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import cast

from xxhash import xxh3_64_digest

from spamnb.parallel.workers import Workers
from spamnb.stores.bulk import map_mail
from spamnb.stores.files import files_in
from spamnb.stores.growth import checksum, grew_only
from spamnb.stores.mail_file import Holds, MailFile, spelled
from spamnb.stores.reading import is_plain_mbox, read_whole
from spamnb.stores.store import Change, Folder, Place, Progress, Result, Skipped, Stored
from spamnb.stores.tree import Kind, Mailbox

_MBOX_WORTH_RESUMING = 256 * 1024
_MBOX_MEMO = struct.Struct("<8sQ16s")


class FileStore:
    def __init__(self, plan: Sequence[Mailbox]) -> None:
        self._plan = plan

    def folders(self) -> Sequence[Mailbox]:
        return self._plan

    def bookmark(self, folder: Folder, last: bytes | None) -> bytes | None:
        return None

    def places(self, folder: Folder, skipped: Counter[str]) -> Iterator[MailFile]:
        assert isinstance(folder, Mailbox)
        return files_in(folder, skipped)

    def compare(self, place: Place, memo: bytes | None) -> Change:
        assert isinstance(place, MailFile)
        if place.marks is not None:
            return _compare_message(place, memo)
        if place.holds in (Holds.MBOX, Holds.ANY) and place.size >= _MBOX_WORTH_RESUMING:
            return _compare_mbox(place, memo)
        return Change()

    def read(
        self,
        function: Callable[[Stored], Result],
        starts: Sequence[tuple[Place, int]],
        workers: Workers = Workers(),
        progress: Progress | None = None,
    ) -> Iterator[tuple[MailFile, str, Result | Skipped]]:
        return map_mail(function, cast("Sequence[tuple[MailFile, int]]", starts), workers, progress)


def _compare_message(file: MailFile, memo: bytes | None) -> Change:
    """Its marks lie outside it, so they can change while its content stays."""
    assert file.marks is not None
    content = xxh3_64_digest(b"%d %a" % (file.size, file.modified))
    if memo != content:
        return Change(content)
    return Change(content, standing=file.rule.standing(file.marks, file.modified, file.changed))


def _compare_mbox(file: MailFile, memo: bytes | None) -> Change:
    """The memo is the way it was read, its size, and the checksum of that many bytes."""
    if not is_plain_mbox(file):
        return Change()
    way = xxh3_64_digest(spelled(file.holds, file.rule))
    new_memo = _MBOX_MEMO.pack(way, file.size, checksum(file.path, file.size))
    if memo and len(memo) == _MBOX_MEMO.size:
        old_way, old_size, old_checksum = _MBOX_MEMO.unpack(memo)
        if old_way == way and grew_only(file, old_size, old_checksum):
            return Change(new_memo, start=old_size)
    return Change(new_memo)


def count_messages(mailbox: Mailbox) -> int | None:
    """How many a folder holds, for the listing. None for a pipe, which counting would use up."""
    if mailbox.kind is Kind.PIPE:
        return None
    count = 0
    for file in files_in(mailbox, Counter()):
        if file.holds is Holds.ONE:
            count += 1
        else:
            count += sum(isinstance(item, Stored) for item in read_whole(file))
    return count
