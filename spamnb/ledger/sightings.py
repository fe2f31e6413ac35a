"""Remember which files held which messages, so that a run reads only what is new."""

import os
import time
from collections.abc import Iterable

from spamnb.features import tokenizer
from spamnb.ledger.database import Ledger
from spamnb.scoring.verdict import HAM, SPAM
from spamnb.stores.files import UNREAD, MailFile
from spamnb.stores.growth import checksum, grew_only
from spamnb.stores.reading import is_stream
from spamnb.training.examples import Example

UNREAD_COPY = "/unread"  # as the label of a sighting; no folder, and so no class, has this name

_MBOX_WORTH_RESUMING = 256 * 1024
_READ_AGAIN = -1  # as a size, which no file has

_Key = tuple[bytes, str]  # a file's absolute path, and how it is read
_Known = tuple[int, int, int, bytes]  # its id, size, time and checksum when it was last read


class Sightings:
    """One run's files. Their ids are left in the temporary table `run`."""

    def __init__(self, ledger: Ledger, files: Iterable[MailFile]) -> None:
        self._ledger = ledger
        self.to_read: list[MailFile] = []
        self.starts: dict[str, int] = {}
        """Where the new mail begins in each of them: past 0 in an mbox that only grew."""
        self._ids: dict[MailFile, int] = {}
        self._now = time.time()
        self._first_filed: dict[int, float] = {}
        self._left_junk: set[int] = set()
        self._met_unread_spam = False

        directory = os.getcwd()
        present = {_key(file, directory): file for file in files}
        rows = ledger.execute("SELECT path, reading, id, size, mtime_ns, checksum FROM files")
        known = {row[:2]: row[2:] for row in rows}
        self._drop_stale_files(known, present)
        ids = [(self._compare(key, file, known.get(key)),) for key, file in present.items()]
        ledger.execute("CREATE TEMPORARY TABLE run (file INTEGER PRIMARY KEY)")
        ledger.executemany("INSERT INTO run VALUES (?)", ids)

    def record(self, file: MailFile, message: int, example: Example) -> None:
        filed = min(example.filed or 0, self._first_filed.get(message, self._now))
        self._ledger.execute(
            "INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?)",
            (self._ids[file], message, example.label or "", filed),
        )

    def record_unread(self, file: MailFile, digest: bytes) -> None:
        """Unread mail matters only if it is held as spam. Of any other, nothing is kept."""
        held = self._ledger.execute(
            """SELECT id, label IS :spam
                OR EXISTS (SELECT 1 FROM sightings WHERE message = id AND label = :spam)
            FROM messages WHERE digest = :digest""",
            {"spam": SPAM, "digest": digest},
        )
        for message, is_spam in held.fetchall():
            if is_spam or message in self._left_junk:
                self._met_unread_spam = True
                self._ledger.execute(
                    "INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, 0)",
                    (self._ids[file], message, UNREAD_COPY),
                )

    def take_rescued_mail_as_ham(self) -> None:
        """Whoever moved a message from Junk to the Inbox has judged it, read or not."""
        if self._met_unread_spam or self._left_junk:
            self._ledger.execute(
                """UPDATE OR REPLACE sightings SET label = ? WHERE label = ? AND NOT EXISTS (
                    SELECT 1 FROM sightings AS other
                    WHERE other.message = sightings.message AND other.label = ?
                )""",
                (HAM, UNREAD_COPY, SPAM),
            )

    def read_again(self, file: MailFile) -> None:
        self._ledger.execute(
            "UPDATE files SET size = ? WHERE id = ?", (_READ_AGAIN, self._ids[file])
        )

    def _compare(self, key: _Key, file: MailFile, old: _Known | None) -> int:
        """Queues the file if it may hold new mail, and returns its id."""
        number, start = None, 0
        if old:
            number, size, mtime_ns, old_checksum = old
            if size == file.size and mtime_ns == file.mtime_ns and not is_stream(file):
                return number
            if grew_only(file, size, old_checksum):
                start = size
            else:
                self._drop_sightings(number)
        # One path may be read under two labels.
        self.starts[file.path] = min(start, self.starts.get(file.path, start))
        resumable = file.size >= _MBOX_WORTH_RESUMING and not os.path.isdir(file.folder)
        whole = checksum(file.path, file.size) if resumable else b""
        written = self._ledger.execute(
            """REPLACE INTO files (id, path, reading, folder, size, mtime_ns, checksum)
            VALUES (?, ?, ?, ?, ?, ?, ?)""",
            (number, *key, os.fsencode(file.folder), file.size, file.mtime_ns, whole),
        )
        self.to_read.append(file)
        self._ids[file] = written.lastrowid or 0
        return self._ids[file]

    def _drop_stale_files(self, known: dict[_Key, _Known], present: dict[_Key, MailFile]) -> None:
        """Those that are gone, or that this run reads in another way."""
        absent = [(*key, old[0]) for key, old in known.items() if key not in present]
        rules = {path: file.rule for (path, _), file in present.items()} if absent else {}
        for path, reading, number in absent:
            if UNREAD in rules.get(path, "") and reading.startswith(f"{SPAM} "):
                continue  # named by --spam where it lies, so it has not been moved out of Junk
            if path in rules or not os.path.exists(path):
                self._drop_sightings(number)
                self._ledger.execute("DELETE FROM files WHERE id = ?", (number,))

    def _drop_sightings(self, file: int) -> None:
        # A rewritten mbox with no dates in it must not start its messages' week afresh.
        filed = "SELECT message, filed FROM sightings WHERE file = ? AND filed"
        self._first_filed.update(self._ledger.execute(filed, (file,)))
        spam = "SELECT message FROM sightings WHERE file = ? AND label = ?"
        self._left_junk.update(row[0] for row in self._ledger.execute(spam, (file, SPAM)))
        self._ledger.execute("DELETE FROM sightings WHERE file = ?", (file,))


def _key(file: MailFile, directory: str) -> _Key:
    path = file.path if file.path[0] == "/" else f"{directory}/{file.path}"
    reading = f"{file.label or ''} {file.rule} {tokenizer.VERSION}"
    return os.fsencode(os.path.normpath(path)), reading
