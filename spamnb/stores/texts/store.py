"""Labelled texts as a `Store`, each wrapped as a minimal message."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from spamnb.mail.charset import to_text
from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.parallel.workers import Workers
from spamnb.stores.in_memory import map_messages
from spamnb.stores.roles import UNLABELLED
from spamnb.stores.store import Change, Folder, Place, Progress, Result, Skipped, Standing, Stored
from spamnb.stores.texts.folders import BY_ROW, TextFolder, text_folders
from spamnb.stores.texts.options import TextOptions
from spamnb.stores.texts.wrapping import text_message

_BATCH_TEXTS = 1000


class TextFile(NamedTuple):
    """A table, or one plain text."""

    source: str
    size: int
    modified: int
    folder: TextFolder

    @property
    def key(self) -> bytes:
        return os.fsencode(self.source.removeprefix(self.folder.name).lstrip(os.sep))

    @property
    def version(self) -> bytes:
        table = self.folder.table
        way = self.folder.label, table and table.columns
        return b"%d %d %a" % (self.size, self.modified, way)


class _Text(NamedTuple):
    file: TextFile
    source: str
    item: Stored | Skipped
    size: int
    """Its share of the file's bytes."""


class TextStore:
    def __init__(
        self,
        corpora: Sequence[str],
        named: Mapping[str, Sequence[str]],
        options: TextOptions,
        classes: Sequence[str] = (),
    ) -> None:
        """`named` gives the paths of --spam, --ham and --unlabelled, by label."""
        found: list[TextFolder] = []
        for label, paths in [(None, corpora), *named.items()]:
            for path in paths:
                found += text_folders(path, label, options, classes)
        self._folders = list({folder.address: folder for folder in found}.values())

    def folders(self) -> Sequence[TextFolder]:
        return self._folders

    def bookmark(self, folder: Folder, last: bytes | None) -> bytes | None:
        return None

    def places(self, folder: Folder, skipped: Counter[str]) -> Iterator[TextFile]:
        assert isinstance(folder, TextFolder)
        for path in folder.files(skipped):
            status = os.stat(path)
            yield TextFile(path, status.st_size, status.st_mtime_ns, folder)

    def compare(self, place: Place, memo: bytes | None) -> Change:
        return Change()

    def read(
        self,
        function: Callable[[Stored], Result],
        starts: Sequence[tuple[Place, int]],
        workers: Workers = Workers(),
        progress: Progress | None = None,
    ) -> Iterator[tuple[TextFile, str, Result | Skipped]]:
        texts = (text for place, _ in starts for text in _texts(cast("TextFile", place)))
        messages = ((text, text.item) for text in texts)
        for text, result in map_messages(function, messages, workers, _BATCH_TEXTS):
            yield text.file, text.source, result
            if progress:
                progress(text.size)


def _texts(file: TextFile) -> Iterator[_Text]:
    folder = file.folder
    standing = Standing(None if folder.label == UNLABELLED else folder.label)
    if folder.table is None:
        yield _Text(file, file.source, _plain_text(file, standing), file.size)
        return
    size = file.size // len(folder.table.rows)
    for line, item in folder.table.messages(None if folder.label == BY_ROW else standing):
        yield _Text(file, f"{file.source}:{line}", item, size)


def _plain_text(file: TextFile, standing: Standing) -> Stored | Skipped:
    if file.size > MAX_MESSAGE_BYTES:
        return Skipped(f"larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB; split it", True)
    try:
        with open(file.source, "rb") as opened:
            text = to_text(opened.read())
    except OSError as error:
        return Skipped(
            f"cannot be read: {error.strerror}; check the file's permissions", True, True
        )
    if "\0" in text.rstrip("\0"):
        return Skipped("not text", False)
    return Stored(text_message(text), standing) if text.strip() else Skipped("empty", False)
