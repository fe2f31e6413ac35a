"""Which of the paths that a user names hold texts, and not mail."""

import os
from typing import NamedTuple

from spamnb.stores import compression, formats, mbox, names

# Workbooks are among them so that the error says what to do.
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods")


class TextOptions(NamedTuple):
    plain: bool = False
    """Every file but a table is one plain text."""
    label_column: str | None = None
    text_column: str | None = None

    def holds_texts(self, path: str) -> bool:
        return self.is_table(path) or (self.plain and os.path.exists(path))

    def is_table(self, path: str) -> bool:
        """By its name or, as some data sets have no suffix, by its first rows."""
        if _is_named_as_mail(path) or not os.path.isfile(path):
            return False
        if names.stem(path).endswith(_TABLE_SUFFIXES):
            return True
        try:
            with open(path, "rb") as file:
                head = file.read(formats.HEAD_BYTES)
        except OSError:
            return False  # whoever reads the file reports it
        if formats.is_mail(head) or mbox.first_separator(head) is not None:
            return False
        if head.startswith(compression.MAGIC) or formats.foreign_format(head):
            return False
        from spamnb.stores.texts.rows import starts_labelled_table

        return bool(self.label_column or self.text_column) or starts_labelled_table(head)


def _is_named_as_mail(path: str) -> bool:
    """Spares a long list of messages from being opened twice."""
    folder, name = os.path.split(path.lower())
    in_maildir = os.path.basename(folder) in ("cur", "new") and not name.endswith(_TABLE_SUFFIXES)
    return in_maildir or name.endswith((".eml", ".emlx"))
