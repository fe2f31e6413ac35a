import re

import click

from spamnb.cli import options
from spamnb.cli.advice import training_advice
from spamnb.cli.terminal import by_class, counted, say, warn
from spamnb.scoring.folder import model_folder
from spamnb.training.kept_settings import kept_settings
from spamnb.training.pruning import prune

_DAYS = {"": 1, "d": 1, "w": 7, "m": 30, "y": 365}


@click.command(
    "prune",
    epilog="""\b
Examples:
  spamnb prune --older-than 2y
  spamnb prune --keep 20000""",
)
@click.option(
    "--older-than",
    metavar="AGE",
    help="Drop mail received before this: days, or a number with d, w, m or y.",
)
@click.option(
    "--keep", type=click.IntRange(min=1), metavar="N", help="Keep only the newest N messages."
)
@click.option("--dry-run", is_flag=True, help="Only say what would be dropped.")
@options.quiet
@options.model
def command(
    older_than: str | None, keep: int | None, dry_run: bool, quiet: bool, model: str | None
) -> None:
    """Drop the oldest mail from the model.

    Pruned mail that still lies in a folder is not learned again.
    """
    age = re.fullmatch(r"(\d{1,6})([dwmy]?)", older_than or "")
    if not age and (older_than is not None or keep is None):
        raise click.UsageError("give --keep N, or --older-than with an age such as 90d or 2y")
    folder = model_folder(model)
    dropped, left = prune(folder, int(age[1]) * _DAYS[age[2]] if age else None, keep, dry_run)
    if not quiet:
        say(
            f"{'Would prune' if dry_run else 'Pruned'} {counted(dropped, 'message')}, leaving {by_class(left)}."
        )
    for line in training_advice(left, kept_settings(folder).min_messages, urgent_only=True):
        warn(line)
