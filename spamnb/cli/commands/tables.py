import csv
import io
import json
from collections.abc import Iterable, Iterator
from math import exp
from typing import TYPE_CHECKING, Any

import click

from spamnb.cli import options, texts
from spamnb.cli.inputs import expand
from spamnb.cli.tabulating import print_table
from spamnb.cli.terminal import say, warn, write
from spamnb.errors import MissingInputError, UsageError
from spamnb.features.meanings import meaning_of
from spamnb.parallel.workers import Workers
from spamnb.scoring.folder import model_folder
from spamnb.stores.sources import Sources
from spamnb.stores.texts.options import TextOptions

if TYPE_CHECKING:
    from spamnb.training.token_tables import TokenTables

Row = dict[str, Any]
_DEFAULT_TOP = 15
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


@click.command(
    "tables",
    epilog="""\b
Examples:
  spamnb tables
  spamnb tables --token free --token subject:meeting
  spamnb tables corpus/ --csv > tables.csv""",
)
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@click.option("--token", "tokens", multiple=True, metavar="WORD", help="Show this token.")
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"The strongest tokens to show each way. Default: {_DEFAULT_TOP}; all with --csv or --json.",
)
@click.option("--priors", is_flag=True, help="Show only the classes' priors.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@options.as_json
@texts.labelled_texts
@options.jobs
@options.model
def command(
    paths: tuple[str, ...],
    tokens: tuple[str, ...],
    top: int | None,
    priors: bool,
    as_csv: bool,
    as_json: bool,
    jobs: int | None,
    model: str | None,
    **text_options: Any,
) -> None:
    """Print the model's priors, and each token's log-probabilities or weight.

    The model holds only keys, so the names come from the mail in PATH, by default the mail last
    trained from. A token that is not found there shows its key.
    """
    from spamnb.features.names import is_key
    from spamnb.features.words import as_token
    from spamnb.training.token_tables import token_tables

    if as_csv and as_json:
        raise UsageError("--csv does not go with --json; leave one out")
    if bool(tokens) + bool(top) + priors > 1:
        raise UsageError("--token, --top and --priors do not go together; give one")
    tables = token_tables(
        model_folder(model),
        Sources(unlabelled=expand(paths), texts=TextOptions(**text_options)),
        tokens if tokens or priors else None,
        top if as_csv or as_json else top or _DEFAULT_TOP,
        Workers(jobs),
    )
    if unknown := [token for token in tokens if as_token(token) not in tables.tokens]:
        cause = f"the model has nothing for {', '.join(unknown)}; `spamnb tokens` shows how mail is split"
        if not tables.tokens:
            raise MissingInputError(cause)
        warn(cause)
    rows = _prior_rows(tables) if priors else tables.rows()
    if as_json:
        for row in rows:
            say(json.dumps(row))
    elif as_csv:
        _print_csv(map(_flat, rows))
    else:
        _print_for_reading(tables, "Tokens" if tokens else "Strongest tokens")
    if unnamed := sum(map(is_key, tables.tokens)):
        warn(f"{unnamed} shown by key; for their names, give the PATH of the mail that was learned")


def _prior_rows(tables: "TokenTables") -> Iterator[Row]:
    for (name, messages), log_prior in zip(
        tables.messages.items(), tables.log_priors.tolist(), strict=True
    ):
        yield {"class": name, "messages": messages, "prior": exp(log_prior), "log_prior": log_prior}


def _flat(row: Row) -> Row:
    by_class = row.pop("log_probability", {})
    return row | {f"log_probability_{name}": number for name, number in by_class.items()}


def _print_csv(rows: Iterable[Row]) -> None:
    """All text is quoted, so that a spreadsheet that splits at semicolons finds no formula either."""
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for number, row in enumerate(rows):
        if number == 0:
            say(",".join(row))
        name, *numbers = row.values()
        writer.writerow(["'" + name if name.startswith(_STARTS_A_FORMULA) else name, *numbers])
        write(line.getvalue().encode())
        line.seek(0)
        line.truncate()


def _print_for_reading(tables: "TokenTables", title: str) -> None:
    if tables.log_probabilities is None:
        say(f"The {tables.method} method. A weight above 0 speaks for spam, and one below for ham.")
        columns, numbers = ["weight", *tables.classes[2:]], list(tables.class_weights[1:])
    else:
        say(f"The {tables.method} method. Logarithms are natural.")
        columns = [*(f"log P(token | {name})" for name in tables.classes), "spam - ham"]
        numbers = [*tables.log_probabilities, tables.weights]
    priors = [
        [row["class"], str(row["messages"]), f"{row['prior']:.4f}", f"{row['log_prior']:.4f}"]
        for row in _prior_rows(tables)
    ]
    print_table("Priors", ["class", "messages", "prior", "log prior"], priors, [0])
    rows = [
        [
            tables.tokens[at],
            *(f"{each[at]:+.4f}" for each in numbers),
            meaning_of(tables.tokens[at]),
        ]
        for at in (-tables.weights).argsort(kind="stable")
    ]
    if rows:
        print_table(title, ["token", *columns, ""], rows, [0, len(columns) + 1])
