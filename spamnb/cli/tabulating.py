"""Print a table with its columns lined up."""

from collections.abc import Container, Sequence

from spamnb.cli.terminal import printable, say


def print_table(
    title: str, columns: Sequence[str], rows: Sequence[Sequence[str]], text_columns: Container[int]
) -> None:
    """The other columns hold numbers, and are set to the right."""
    lines = [list(map(printable, row)) for row in (columns, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    say(f"\n{title}")
    for line in lines:
        cells = (
            cell.ljust(width) if column in text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(line, widths, strict=True))
        )
        say(f"  {'  '.join(cells)}".rstrip())
