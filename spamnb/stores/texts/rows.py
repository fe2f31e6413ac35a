"""The rows of a CSV or TSV file."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from spamnb.errors import BadInputError
from spamnb.mail.charset import to_text
from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.stores.texts import labels

_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 100
_LABELS = {*labels.words(), *labels.FLAGS}
TEXT_NAMES = {"text", "texts", "message", "messages", "body", "sms", "content", "msg", "v2"}


class Row(NamedTuple):
    line: int
    """Where it starts in the file, from 1."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_rows(data: bytes, usual_separator: str = ",") -> list[Row]:
    """The rows that hold anything. The separator is the one that sets the labels apart."""
    utf8 = to_text(data).encode(errors="replace")
    separator = max(usual_separator + _SEPARATORS, key=lambda each: _telling(_sample(utf8, each)))
    if separator != "\t":
        return list(_rows(utf8, separator))
    # Many TSV files quote nothing, and a text that opens with " must not swallow the next rows.
    unquoted = list(_rows(utf8, separator, quoted=False))
    with suppress(BadInputError):
        quoted = list(_rows(utf8, separator))
        if _telling(quoted) >= _telling(unquoted):
            return quoted
    return unquoted


def starts_labelled_table(head: bytes) -> bool:
    """Whether most of several rows have a label."""
    utf8 = to_text(head).encode(errors="replace")
    samples = [_sample(utf8, "\t", quoted=False), *(_sample(utf8, each) for each in _SEPARATORS)]
    return any(_telling(rows) > max(len(rows) / 2, 2) for rows in samples)


def _sample(utf8: bytes, separator: str, quoted: bool = True) -> list[Row]:
    return list(islice(_rows(utf8, separator, quoted, strict=False), _SAMPLE_ROWS))


def _telling(rows: Iterable[Row]) -> int:
    """How many rows have a label or the name of a text column, beside another cell."""
    known = _LABELS | TEXT_NAMES
    return sum(
        len(row.cells) > 1 and not known.isdisjoint(map(labels.plain, row.cells)) for row in rows
    )


def _rows(utf8: bytes, separator: str, quoted: bool = True, strict: bool = True) -> Iterator[Row]:
    csv.field_size_limit(MAX_MESSAGE_BYTES)
    reader = csv.reader(
        io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    line = 1
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInputError(
            f"the row on line {line} cannot be read ({error}); close its quotation marks, "
            "and double any inside a text"
        ) from None
