import click

from spamnb.cli import login, options
from spamnb.cli.inputs import each_correction
from spamnb.cli.terminal import counted, say
from spamnb.mail.identity import digests
from spamnb.scoring.folder import model_folder
from spamnb.stores.imap.secret import Secret
from spamnb.stores.store import Stored
from spamnb.training.corrections import forget


@click.command(
    "forget",
    epilog="""\b
Example:
  spamnb forget private.eml""",
)
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@login.options
@options.quiet
@options.model
def command(paths: tuple[str, ...], quiet: bool, model: str | None, **secret: str | None) -> None:
    """Take messages out of the model, and keep them out.

    Training does not bring them back, but `spamnb learn` does.
    """
    found = {tuple(names) for names in each_correction(_digests, paths, Secret(**secret))}
    known = forget(model_folder(model), list({name for names in found for name in names}))
    if not quiet:
        new = len(found) - known
        unknown = f"; {new} not known, and will not be learned" if new > 0 else ""
        say(f"Forgot {counted(known, 'message')}{unknown}.")


def _digests(stored: Stored) -> list[bytes]:
    return digests(stored.raw)
