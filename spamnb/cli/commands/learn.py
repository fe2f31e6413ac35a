from functools import partial
from itertools import chain

import click

from spamnb.cli import options
from spamnb.cli.inputs import each_message
from spamnb.cli.terminal import counted, say
from spamnb.errors import UnreadableMailError
from spamnb.mail.mime import attached_messages
from spamnb.scoring.folder import model_folder
from spamnb.stores.files import MailFile
from spamnb.stores.reading import Stored
from spamnb.training.corrections import learn
from spamnb.training.examples import Example, example_of


@click.command(
    "learn",
    epilog="""\b
Examples:
  spamnb learn spam < mail.eml
  spamnb learn ham wanted.eml
  spamnb learn spam --attached < forwarded.eml""",
)
@click.argument("label", metavar="spam|ham|CLASS")
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@click.option(
    "--attached",
    is_flag=True,
    help="Learn the messages forwarded as attachments, and not their wrapper.",
)
@options.quiet
@options.model
def command(
    label: str, paths: tuple[str, ...], attached: bool, quiet: bool, model: str | None
) -> None:
    """Correct a verdict, at once.

    The correction holds until you move the message to another folder or correct it again.
    """
    # Read first, so that a slow pipe does not hold the model's lock.
    examples = list(
        chain.from_iterable(found for _, found in each_message(partial(_examples, attached), paths))
    )
    new = learn(model_folder(model), label, examples) if examples else 0
    if not quiet:
        known = f"; {len(examples) - new} already known" if new < len(examples) else ""
        say(f"Learned {counted(new, 'message')} as {label}{known}.")


def _examples(
    attached: bool, file: MailFile | None, stored: Stored
) -> list[tuple[Example, str | None]]:
    if not attached:
        return [(example_of(stored.raw), file.folder if file else None)]
    if inner := attached_messages(stored.raw):
        return [(example_of(raw), None) for raw in inner]
    raise UnreadableMailError("no message is attached; forward it as an attachment, not inline")
