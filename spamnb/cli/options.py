"""Options that several commands share."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from spamnb.cli import login
from spamnb.cli.inputs import expand
from spamnb.cli.texts import labelled_texts
from spamnb.stores.imap.secret import Secret
from spamnb.stores.sources import Sources
from spamnb.stores.store import Progress
from spamnb.stores.texts.options import TextOptions
from spamnb.training.methods import METHODS

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(readable=False)


class _Number(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "number"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number: float = click.FLOAT.convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number", param, ctx)
        return number


NUMBER = _Number()


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


model = click.option(
    "--model",
    type=PATH,
    metavar="DIR",
    help="The model's folder. Default: $SPAMNB_MODEL, else $XDG_DATA_HOME/spamnb.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
quiet = click.option("-q", "--quiet", is_flag=True, help="Print only what needs attention.")
jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Worker processes. Default: one for each core.",
)
workers = _together(
    jobs,
    click.option(
        "--cluster", metavar="ADDRESS", help="Read the mail on the workers of this Dask scheduler."
    ),
)
threshold_for_this_call = click.option(
    "--threshold", type=NUMBER, help="Call it spam above these log-odds, for this call only."
)
sources = _together(
    click.argument("corpora", nargs=-1, type=PATH, metavar="[CORPUS]..."),
    click.option(
        "--spam",
        multiple=True,
        type=PATH,
        help="Spam: a file, folder or mailbox. With -, standard input holds it or lists its paths.",
    ),
    click.option("--ham", multiple=True, type=PATH, help="Wanted mail, in the same way."),
    click.option(
        "--class",
        "classes",
        multiple=True,
        metavar="NAME",
        help="Make the corpus's folder NAME a class too. With --fresh, off drops the kept classes.",
    ),
    click.option(
        "--skip",
        multiple=True,
        metavar="NAME",
        help="Leave out the folder NAME, and those in it. With off, take them all again.",
    ),
    labelled_texts,
    login.options,
)
vocabulary = _together(
    click.option(
        "--min-count",
        type=int,
        metavar="N",
        help="Keep only tokens that N messages hold. Default: 1.",
    ),
    click.option("--max-vocabulary", metavar="N|off", help="Keep only the N commonest tokens."),
    click.option(
        "--vocabulary",
        type=PATH,
        metavar="FILE|off",
        help="Keep only the tokens in FILE, one a line.",
    ),
)
settings = _together(
    click.option(
        "--method",
        type=click.Choice(METHODS),
        metavar="NAME",
        help=f"The estimator: {', '.join(METHODS)}. Default: weighted.",
    ),
    click.option(
        "--alpha", type=NUMBER, help="Added to every count. Default: 1; weighted 0.1; tfidf 0.01."
    ),
    click.option(
        "--prior",
        metavar="data|uniform|P",
        help="The probability of spam before reading. Default: data.",
    ),
    click.option(
        "--threshold",
        type=NUMBER,
        help="Call it spam above these log-odds. Default: 2.5 if calibrated, else 0.",
    ),
    click.option(
        "--unsure-above",
        metavar="NUMBER|off",
        help="Call it unsure from these log-odds up to the threshold.",
    ),
    click.option(
        "--calibrate/--no-calibrate",
        default=None,
        help="Fit true log-odds to the scores, as the default method always does.",
    ),
    click.option(
        "--min-messages",
        type=int,
        metavar="N",
        help="Say unsure until ham and spam each have N messages. Default: 10.",
    ),
    vocabulary,
)


def take_sources(given: dict[str, Any]) -> Sources:
    """Remove the named mail from a command's options."""
    spam, ham, unlabelled = (expand(given.pop(name, ())) for name in ("spam", "ham", "unlabelled"))
    texts = TextOptions(*(given.pop(name) for name in TextOptions._fields))
    secret = Secret(given.pop("password_command"), given.pop("token_command"))
    return Sources(given.pop("corpora"), spam, ham, unlabelled, texts, secret)


def setting_changes(given: dict[str, Any]) -> dict[str, Any]:
    """Only the settings that the user gave, so that the model keeps its others."""
    readers: dict[str, Callable[[Any], Any]] = {
        "prior": lambda text: text if text in ("data", "uniform") else float(text),
        "unsure_above": float,
        "max_vocabulary": int,
        "vocabulary": _word_list,
        "classes": lambda names: [
            name for name in names if name.lower() not in ("ham", "spam", "off")
        ],
    }
    changes = {name: value for name, value in given.items() if value not in (None, ())}
    for name in changes.keys() & readers.keys():
        try:
            changes[name] = (
                None if changes[name] == "off" and name != "prior" else readers[name](changes[name])
            )
        except ValueError:
            raise click.UsageError(
                f"--{name.replace('_', '-')} cannot be {changes[name]}"
            ) from None
    return changes


def _word_list(path: str) -> list[str]:
    from spamnb.mail.charset import to_text

    with open(path, "rb") as file:
        return to_text(file.read()).split()


@contextmanager
def progress_bar(total_bytes: int) -> Iterator[Progress | None]:
    """On a terminal only."""
    if not total_bytes or not os.isatty(2):
        yield None
        return
    with click.progressbar(length=total_bytes, label="Reading mail", file=sys.stderr) as bar:
        yield bar.update
