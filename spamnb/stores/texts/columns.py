"""Find a table's header, and the columns that hold its labels and its texts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spamnb.errors import BadInputError
from spamnb.stores.texts import labels
from spamnb.stores.texts.labels import Spellings, plain
from spamnb.stores.texts.rows import TEXT_NAMES, Row

_LABEL_NAMES = {"label", "labels", "category", "class", "target", "v1"}
_LABEL_NAMES |= {"spam", "is spam", "spam ham", "ham spam", "ham", "is ham", "not spam"}
_SUBJECT = "subject"
_ASK = "give --label-column and --text-column"
_MOST_LISTED = 8
_MOST_CLASSES = 3
_MOST_TITLE_ROWS = 20
_SAMPLE_ROWS = 2000


class Columns(NamedTuple):
    """Columns are numbered from 0."""

    header: Row
    """Line 0, with no cells, in a table that has none."""
    text: int
    label: int | None
    spellings: Spellings
    subject: int | None
    width: int
    """Cells past this many are there only because a text's separators were not quoted."""

    def title(self, column: int) -> str:
        return _title(self.header, column)


def find_columns(
    rows: Sequence[Row],
    label_column: str | None = None,
    text_column: str | None = None,
    classes: Sequence[str] = (),
    needs_labels: bool = True,
) -> Columns:
    """The two columns are given by name or by number from 1. Raises where it would have to guess."""
    words = labels.words(classes)
    header = _header(rows, words, [name for name in (label_column, text_column) if name])
    body = [row for row in rows if row.line > header.line]
    if not body:
        raise BadInputError("the table has no rows; check the file")
    table = _Sample(header, body[:: len(body) // _SAMPLE_ROWS + 1], words)
    label = table.label_column(label_column, needs_labels)
    text = table.text_column(text_column, label)
    if label == text:
        raise BadInputError("--label-column and --text-column name the same column; change one")
    subject = next((column for column in table.named({_SUBJECT}) if column != text), None)
    spellings = {} if label is None else table.spellings(label)
    return Columns(header, text, label, spellings, subject, max(table.width, text + 1))


def _header(rows: Sequence[Row], words: Spellings, given: Sequence[str]) -> Row:
    """The row with most names that we know, or else the one above the first label."""
    known = TEXT_NAMES | (_LABEL_NAMES - words.keys())
    known |= {plain(name) for name in given if not name.isdecimal()}
    top = rows[:_MOST_TITLE_ROWS]
    none = Row(0, [])
    sample = _Sample(none, rows[:_SAMPLE_ROWS], words)
    label_columns = {column: sample.spellings(column) for column in sample.holding_labels()}

    def has_label(row: Row) -> bool:
        return any(plain(row.cell(column)) in found for column, found in label_columns.items())

    def known_names(row: Row) -> int:
        return len(known.intersection(map(plain, row.cells)))

    named = [row for row in top if known_names(row) and (row is top[0] or not has_label(row))]
    if named:
        return max(named, key=known_names)
    first_labelled = next((number for number, row in enumerate(top) if has_label(row)), 0)
    return top[first_labelled - 1] if first_labelled else none


class _Sample:
    """Enough of a table's rows to tell what each column holds."""

    def __init__(self, header: Row, rows: Sequence[Row], words: Spellings) -> None:
        self._header, self._rows, self._words = header, rows, words
        widths = sorted(len(row.cells) for row in rows) or [0]
        self.width = max(len(header.cells), widths[(len(widths) - 1) // 2])
        self._columns = range(self.width)

    def _chosen(self, name: str, option: str) -> int:
        if named := self.named({plain(name)}):
            return named[0]
        if name.isdecimal() and int(name) - 1 in self._columns:
            return int(name) - 1
        raise BadInputError(
            f"there is no column {name}, only {self._listed(self._columns)}; "
            f"give {option} a name, or a number from 1"
        )

    def named(self, names: set[str]) -> list[int]:
        return [column for column in self._columns if plain(self._header.cell(column)) in names]

    def spellings(self, column: int) -> Spellings:
        """Words or flags, whichever more of the column's cells are."""
        cells = Counter(plain(row.cell(column)) for row in self._rows)
        flags = labels.flags_under(plain(self._header.cell(column)))
        return max((self._words, flags), key=lambda kind: sum(cells[each] for each in kind))

    def holding_labels(self) -> list[int]:
        return [
            column
            for column in self._columns
            if 2 * self._labels(column).count(None) <= len(self._rows)
        ]

    def label_column(self, given: str | None, needed: bool) -> int | None:
        if given:
            return self._chosen(given, "--label-column")
        holding, named = self.holding_labels(), self.named(_LABEL_NAMES)
        worded = [column for column in holding if self.spellings(column) is self._words]
        # Any column may hold 0 and 1, so flags count only under a label's name, if there is one.
        found = [column for column in named if column in holding] or worded or named or holding
        # A column of a few words, such as Safe and Phishing, is likelier than one of unnamed flags.
        rivals = [] if named or worded else self._with_few_words(set(self._columns) - set(holding))
        if rivals and found:
            found = sorted(found + rivals)
        elif len({tuple(self._labels(column)) for column in found}) == 1:
            return found[0]
        if not needed:
            return None
        if found:
            raise BadInputError(f"the labels could be in {self._listed(found)}; {_ASK}")
        raise BadInputError(
            f"there is no ham and spam, or 0 and 1, in {self._listed(self._columns)}; "
            f"{_ASK}, or name the file by --spam, --ham or --unlabelled"
        )

    def text_column(self, given: str | None, label: int | None) -> int:
        if given:
            return self._chosen(given, "--text-column")
        others = [column for column in self._columns if column != label]
        lettered = self._mostly(_has_letter, set(others) - set(self.holding_labels()))
        lettered = [each for each in lettered if each not in self.named({_SUBJECT})] or lettered
        found = [column for column in self.named(TEXT_NAMES) if column in others] or lettered
        found = self._mostly(_is_prose, found) or found
        if len(found) == 1:
            return found[0]
        if found:
            raise BadInputError(f"the texts could be in {self._listed(found)}; {_ASK}")
        raise BadInputError(f"there are no texts in {self._listed(self._columns)}; {_ASK}")

    def _with_few_words(self, columns: Iterable[int]) -> list[int]:
        return [
            column
            for column in self._mostly(_has_letter, columns)
            if 1 < len({row.cell(column) for row in self._rows}) <= _MOST_CLASSES < len(self._rows)
        ]

    def _labels(self, column: int) -> list[str | None]:
        spellings = self.spellings(column)
        return [spellings.get(plain(row.cell(column))) for row in self._rows]

    def _mostly(self, test: Callable[[str], bool], columns: Iterable[int]) -> list[int]:
        return [
            column
            for column in sorted(columns)
            if 2 * sum(test(row.cell(column)) for row in self._rows) > len(self._rows)
        ]

    def _listed(self, columns: Sequence[int]) -> str:
        more = f" or {len(columns) - _MOST_LISTED} more" if len(columns) > _MOST_LISTED else ""
        return " or ".join(_title(self._header, column) for column in columns[:_MOST_LISTED]) + more


def _title(header: Row, column: int) -> str:
    name = header.cell(column).strip()[:40]
    return f"column {column + 1}" + (f" ({name})" if name else "")


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _is_prose(cell: str) -> bool:
    """Unlike an identifier or an address. Some scripts have no spaces."""
    return " " in cell.strip() or not cell.isascii()
