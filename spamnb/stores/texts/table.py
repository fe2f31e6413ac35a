"""A CSV or TSV file of texts, as messages."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil

from spamnb.errors import BadInputError
from spamnb.stores import compression, names
from spamnb.stores.formats import foreign_format
from spamnb.stores.store import Skipped, Standing, Stored
from spamnb.stores.texts.columns import find_columns
from spamnb.stores.texts.labels import plain
from spamnb.stores.texts.options import TextOptions
from spamnb.stores.texts.rows import Row, read_rows
from spamnb.stores.texts.wrapping import text_message

MAX_TABLE_BYTES = 1 << 30
_CHUNK_BYTES = 1 << 20
# More unknown labels than this are no slips: they are another scheme of labels, such as 1 and 2.
_MOST_STRANGE_SHARE = 0.1


class Table:
    """Raises BadInputError, which names the file, unless it is clear how to read it."""

    def __init__(
        self, path: str, options: TextOptions, classes: Sequence[str], needs_labels: bool
    ) -> None:
        try:
            rows = read_rows(_content(path), "," if names.stem(path).endswith(".csv") else "\t")
            self.columns = find_columns(
                rows, options.label_column, options.text_column, classes, needs_labels
            )
            self.rows = [row for row in rows if row.line > self.columns.header.line]
            self.labels = set(map(self._label, self.rows))
            if needs_labels:
                self._check_labels()
        except BadInputError as error:
            raise BadInputError(f"{path}: {error}") from None

    def messages(self, standing: Standing | None) -> Iterator[tuple[int, Stored | Skipped]]:
        """Each row's line and message. `standing`, if given, replaces the rows' own labels."""
        for row in self.rows:
            yield row.line, self._message(row, standing or Standing(self._label(row)), not standing)

    def _message(self, row: Row, standing: Standing, needs_label: bool) -> Stored | Skipped:
        columns = self.columns
        if needs_label and standing.label is None:
            return Skipped(f"{self._strange_label(row)}; correct it", True)
        if columns.text == columns.width - 1:  # it may run on, where its commas were not quoted
            text = ", ".join(row.cells[columns.text :])
        elif len(row.cells) > columns.width:
            return Skipped("it has more cells than the other rows; put its text in quotes", True)
        else:
            text = row.cell(columns.text)
        subject = "" if columns.subject is None else row.cell(columns.subject)
        if not (text + subject).strip():
            return Skipped("empty", False)
        return Stored(text_message(text, subject), standing)

    def _label(self, row: Row) -> str | None:
        column = self.columns.label
        return None if column is None else self.columns.spellings.get(plain(row.cell(column)))

    def _strange_label(self, row: Row) -> str:
        assert self.columns.label is not None
        cell = row.cell(self.columns.label).strip()[:40]
        return f'the label "{cell}" is neither ham nor spam' if cell else "it has no label"

    def _check_labels(self) -> None:
        strange = [row for row in self.rows if self._label(row) is None]
        if len(strange) > ceil(_MOST_STRANGE_SHARE * len(self.rows)):
            assert self.columns.label is not None
            raise BadInputError(
                f"on line {strange[0].line} {self._strange_label(strange[0])}, and "
                f"{len(strange) - 1} more rows of {self.columns.title(self.columns.label)} are "
                "unclear; write ham and spam or 0 and 1, or give --label-column or --class"
            )


def _content(path: str) -> bytes:
    data = bytearray()
    with open(path, "rb") as file:
        chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
        if file.peek().startswith(compression.MAGIC):
            chunks = compression.Decompressor(next(chunks), chunks).chunks()
        for chunk in chunks:
            data += chunk
            if len(data) > MAX_TABLE_BYTES:
                raise BadInputError(f"it is larger than {MAX_TABLE_BYTES >> 30} GiB; split it")
    if foreign_format(content := bytes(data)):
        raise BadInputError("it is a workbook or an archive; unpack it, or save the table as CSV")
    return content
