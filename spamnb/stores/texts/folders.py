"""Tables, and folders of plain text files, as a store lists them."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spamnb.errors import BadInputError
from spamnb.stores.roles import UNLABELLED
from spamnb.stores.texts import labels
from spamnb.stores.texts.options import TextOptions
from spamnb.stores.texts.table import Table

BY_ROW = "by row"


class TextFolder(NamedTuple):
    name: str
    label: str
    note: str
    table: Table | None = None

    @property
    def address(self) -> str:
        return os.path.realpath(self.name)

    @property
    def labels(self) -> set[str | None]:
        return self.table.labels if self.table and self.label == BY_ROW else {self.label}

    @property
    def messages(self) -> int:
        return len(self.table.rows) if self.table else sum(1 for _ in self.files(Counter()))

    def files(self, skipped: Counter[str]) -> Iterator[str]:
        """At any depth, in order of name."""
        if not os.path.isdir(self.name):
            yield self.name
        for directory, _, names in _walk(self.name):
            for name in names:
                path = os.path.join(directory, name)
                # The model may lie here, and closing its ledger would end our lock.
                if name.startswith(".") or name.endswith(".sqlite") or not os.path.isfile(path):
                    skipped["hidden or special file"] += 1
                else:
                    yield path


def text_folders(
    path: str, label: str | None, options: TextOptions, classes: Sequence[str]
) -> list[TextFolder]:
    """`label` is the option that named the path. With none, its rows or subfolders give the labels."""
    if options.is_table(path):
        return [_table_folder(path, label, options, classes)]
    if label:
        return [TextFolder(path, label, f"plain texts, named by --{label}")]
    words, found = labels.words(classes), []
    for directory, subfolders, _ in _walk(path):
        for name in subfolders.copy():
            if named := words.get(labels.plain(name)):
                found.append(TextFolder(os.path.join(directory, name), named, "plain texts"))
                subfolders.remove(name)
    if not found:
        raise BadInputError(
            f"{path} has no folder named ham or spam; give --ham PATH and --spam PATH with --text"
        )
    return found


def _table_folder(
    path: str, label: str | None, options: TextOptions, classes: Sequence[str]
) -> TextFolder:
    table = Table(path, options, classes, needs_labels=label is None)
    if label not in (None, UNLABELLED) and table.labels - {None, label}:
        raise BadInputError(f"{path} has other labels of its own; name it without --{label}")
    columns = table.columns
    source = f"named by --{label}" if label else f"labels in {columns.title(columns.label or 0)}"
    return TextFolder(
        path, label or BY_ROW, f"{source}, texts in {columns.title(columns.text)}", table
    )


def _walk(path: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """As `os.walk`, in order of name and without hidden folders."""
    for directory, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield directory, subfolders, sorted(names)
