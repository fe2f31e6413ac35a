import os
from collections import Counter
from functools import partial

import click

from spamnb.cli import login, options
from spamnb.cli.inputs import each_correction
from spamnb.cli.terminal import counted, say
from spamnb.errors import UnreadableMailError, UsageError
from spamnb.mail.mime import attached_messages
from spamnb.scoring.folder import model_folder
from spamnb.stores.imap.secret import Secret
from spamnb.stores.store import Stored
from spamnb.training.corrections import learn, undo
from spamnb.training.examples import Example, example_of
from spamnb.training.settings import is_class_name


@click.command(
    "learn",
    epilog="""\b
Examples:
  spamnb learn spam < mail.eml
  spamnb learn ham wanted.eml
  spamnb learn spam --attached < forwarded.eml
  spamnb learn --undo""",
)
@click.argument("label", required=False, metavar="spam|ham|CLASS")
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@click.option(
    "--attached",
    is_flag=True,
    help="Learn the messages forwarded as attachments, and not their wrapper.",
)
@click.option("--undo", "undoing", is_flag=True, help="Take back the last `spamnb learn`.")
@login.options
@options.quiet
@options.model
def command(
    label: str | None,
    paths: tuple[str, ...],
    attached: bool,
    undoing: bool,
    quiet: bool,
    model: str | None,
    **secret: str | None,
) -> None:
    """Correct a verdict, at once.

    The correction holds until you move the message into or out of Junk, or correct it again.
    """
    folder = model_folder(model)
    if undoing:
        if label or attached:
            raise click.UsageError("--undo takes no class and no mail")
        report = _undone(undo(folder))
    else:
        label = _checked(label, paths)
        # Read first, so that a slow pipe does not hold the model's lock.
        found = each_correction(partial(_examples, attached), paths, Secret(**secret))
        examples = [example for some in found for example in some]
        report = _learned(label, learn(folder, label, examples) if examples else Counter())
    if not quiet:
        say(report)


def _checked(label: str | None, paths: tuple[str, ...]) -> str:
    if not label:
        raise UsageError("say what the mail is: `spamnb learn spam` or `spamnb learn ham`")
    is_a_file = not paths and os.path.isfile(label) and label not in ("ham", "spam")
    if is_a_file or (not is_class_name(label) and (label == "-" or os.path.exists(label))):
        raise UsageError(
            f"the class is missing; run `spamnb learn spam {label}` or `spamnb learn ham {label}`"
        )
    return label


def _examples(attached: bool, stored: Stored) -> list[Example]:
    if not attached:
        return [example_of(stored.raw)]
    if inner := attached_messages(stored.raw):
        return list(map(example_of, inner))
    raise UnreadableMailError("no message is attached; forward it as an attachment, not inline")


def _learned(label: str, before: Counter[str | None]) -> str:
    known = before.pop(label, 0)
    relabelled = any(name for name in before)
    report = f"Learned {counted(before.total(), 'message')} as {label}"
    if relabelled:
        were = (
            f"{count} {'was' if count == 1 else 'were'} {name or 'new'}"
            for name, count in before.most_common()
        )
        report += f" ({', '.join(were)})"
    report += f"; {known} already known." if known else "."
    return report + (" `spamnb learn --undo` takes this back." if relabelled else "")


def _undone(now: Counter[str | None]) -> str:
    labels = (f"{count} {name or 'not learned'}" for name, count in now.most_common())
    return (
        f"Took back the correction of {counted(now.total(), 'message')}: now {', '.join(labels)}."
    )
