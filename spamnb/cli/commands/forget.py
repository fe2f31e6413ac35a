import click

from spamnb.cli import options
from spamnb.cli.inputs import each_message
from spamnb.cli.terminal import counted, say
from spamnb.mail.identity import digest
from spamnb.scoring.folder import model_folder
from spamnb.stores.reading import Stored
from spamnb.training.corrections import forget


@click.command(
    "forget",
    epilog="""\b
Example:
  spamnb forget private.eml""",
)
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@options.quiet
@options.model
def command(paths: tuple[str, ...], quiet: bool, model: str | None) -> None:
    """Take messages, and their words, out of the model.

    Training does not bring them back, but `spamnb learn` does.
    """
    digests = list({found for _, found in each_message(_digest, paths)})
    known = forget(model_folder(model), digests)
    if not quiet:
        unknown = f"; {len(digests) - known} not known" if known < len(digests) else ""
        say(f"Forgot {counted(known, 'message')}{unknown}.")


def _digest(_: object, stored: Stored) -> bytes:
    return digest(stored.raw)
