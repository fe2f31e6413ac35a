import click

from spamnb.cli import options
from spamnb.cli.terminal import by_class, counted, say
from spamnb.scoring.folder import model_folder
from spamnb.training.exchange import import_lines


@click.command(
    "import",
    epilog="""\b
Example:
  spamnb import backup.jsonl""",
)
@click.argument("file", default="-", type=options.PATH)
@options.quiet
@options.model
def command(file: str, quiet: bool, model: str | None) -> None:
    """Restore an export, or merge it into the model.

    Where the two disagree on a message, the later correction wins; with none, the model does.
    """
    with click.open_file(file, "rb") as lines:
        taken, messages = import_lines(
            model_folder(model), lines, "standard input" if file == "-" else file
        )
    if not quiet:
        say(f"Imported {counted(taken, 'message')}. The model holds {by_class(messages)}.")
