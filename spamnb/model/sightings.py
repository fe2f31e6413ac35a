"""Remember which files held which messages, so that a run reads only what is new."""

import os
import time
from collections.abc import Iterable

from spamnb.features import tokenizer
from spamnb.mail.stores.files import MailFile
from spamnb.mail.stores.reading import checksum, grew_only, is_stream
from spamnb.model.examples import Example
from spamnb.model.ledger import Ledger

_MBOX_WORTH_RESUMING = 256 * 1024
_READ_AGAIN = -1  # as a size, which no file has


class Sightings:
    """One run's files. Their ids are left in the temporary table `run`."""

    def __init__(self, ledger: Ledger, files: Iterable[MailFile]) -> None:
        self._ledger = ledger
        self.unread: list[MailFile] = []
        self.starts: dict[str, int] = {}
        """Where the new mail begins in each mbox that only grew."""
        self._ids: dict[MailFile, int] = {}
        self._now = time.time()
        self._compare(files)

    def record(self, file: MailFile, message: int, example: Example) -> None:
        filed = min(example.filed or 0, self._first_filed.get(message, self._now))
        self._ledger.execute(
            "INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?)",
            (self._ids[file], message, example.label or "", filed),
        )

    def read_again(self, file: MailFile) -> None:
        self._ledger.execute(
            "UPDATE files SET size = ? WHERE id = ?", (_READ_AGAIN, self._ids[file])
        )

    def _compare(self, files: Iterable[MailFile]) -> None:
        ledger, directory = self._ledger, os.getcwd()
        rows = ledger.execute("SELECT path, reading, id, size, mtime_ns, checksum FROM files")
        known = {row[:2]: row[2:] for row in rows}
        (last_id,) = ledger.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()
        run: dict[tuple[bytes, str], int] = {}
        outdated, replaced = [], []
        for file in files:
            path = os.fsencode(
                os.path.normpath(file.path if file.path[0] == "/" else f"{directory}/{file.path}")
            )
            key = path, f"{file.label or ''} {file.rule} {tokenizer.VERSION}"
            if key in run:
                continue
            if key not in known:
                last_id += 1
            number, size, mtime_ns, old_checksum = known.pop(key, (last_id, None, None, b""))
            run[key] = number
            if (size, mtime_ns) == (file.size, file.mtime_ns) and not is_stream(file):
                continue
            if old_checksum and grew_only(file, size, old_checksum):
                self.starts[file.path] = size
            elif size is not None:
                outdated.append((number,))
            self.unread.append(file)
            self._ids[file] = number
            resumable = file.size >= _MBOX_WORTH_RESUMING and not os.path.isdir(file.folder)
            whole = checksum(file.path, file.size) if resumable else b""
            replaced.append(
                (number, path, os.fsencode(file.folder), key[1], file.size, file.mtime_ns, whole)
            )
        # Rows of this run's files under another label are as stale as those of files that are gone.
        paths = {path for path, _ in run} if known else set()
        gone = [
            (row[0],)
            for (path, _), row in known.items()
            if path in paths or not os.path.exists(path)
        ]
        # A rewritten mbox with no dates in it must not start its messages' week afresh.
        self._first_filed: dict[int, float] = {}
        for row in outdated + gone:
            self._first_filed.update(
                ledger.execute("SELECT message, filed FROM sightings WHERE file = ? AND filed", row)
            )
        ledger.executemany("DELETE FROM sightings WHERE file = ?", outdated + gone)
        ledger.executemany("DELETE FROM files WHERE id = ?", gone)
        ledger.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", replaced)
        ledger.execute("CREATE TEMPORARY TABLE run (file INTEGER PRIMARY KEY)")
        ledger.executemany("INSERT INTO run VALUES (?)", zip(run.values()))
