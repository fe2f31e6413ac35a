from collections import Counter
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.advice import training_advice
from spamnb.cli.inputs import warn_of
from spamnb.cli.terminal import by_class, counted, printable, say, warn
from spamnb.parallel.workers import Workers
from spamnb.scoring.folder import model_folder
from spamnb.stores.layout import Mailbox
from spamnb.training.trainer import Training, kept_settings, no_progress_bar, train

_MOST_LISTED = 20


@click.command(
    "train",
    epilog="""\b
Examples:
  spamnb train corpus/                 # holds ham and spam, as folders or mbox files
  spamnb train --quiet ~/Maildir       # from cron
  spamnb train --spam Junk.mbox --ham Inbox.mbox --ham Archive/
  notmuch search --output=files tag:spam | spamnb train --spam -
  spamnb train --method multinomial    # fit again on what is already learned""",
)
@options.sources
@click.option(
    "--unlabelled",
    multiple=True,
    type=options.PATH,
    help="Unsorted mail, for a textbook method to learn from by guessing.",
)
@options.settings
@click.option(
    "--wait-days",
    type=options.NUMBER,
    help="How long mail must lie where spamnb filed it before it is learned. Default: 7.",
)
@click.option(
    "--fresh",
    is_flag=True,
    help="Start again from the mail named now. Corrections and settings stay.",
)
@click.option("--dry-run", is_flag=True, help="Print only which folders would be taken as what.")
@options.workers
@options.quiet
@options.model
def command(
    model: str | None,
    fresh: bool,
    dry_run: bool,
    quiet: bool,
    jobs: int | None,
    cluster: str | None,
    **given: Any,
) -> None:
    """Learn from sorted mail.

    CORPUS is a folder that holds ham and spam, a Maildir, a Thunderbird account folder or a Gmail
    Takeout mbox. Training adds to what is known, reads only what is new, and keeps its settings
    with the model.
    """
    folder, sources, changes = (
        model_folder(model),
        options.take_sources(given),
        options.setting_changes(given),
    )
    if dry_run:
        _print_plan(sources.plan(changes.get("classes", ()), kept_settings(folder).classes))
        return
    bar = no_progress_bar if quiet else options.progress_bar
    training = train(
        folder, sources, changes, fresh=fresh, workers=Workers(jobs, cluster), progress_bar=bar
    )
    if not quiet:
        _print_plan(training.plan)
        _print_summary(training, folder)
    warn_of(training.omissions)
    conflicts = training.outcome.conflicts
    for paths in conflicts[:_MOST_LISTED]:
        warn(
            f"left out a message that lies under two labels; remove the wrong copy: {', '.join(paths)}"
        )
    if len(conflicts) > _MOST_LISTED:
        warn(f"{len(conflicts) - _MOST_LISTED} more lie under two labels")
    for line in training_advice(
        training.messages, training.settings.min_messages, urgent_only=quiet
    ):
        warn(line)


def _print_plan(plan: list[Mailbox]) -> None:
    listed: Counter[tuple[str, str]] = Counter()
    for mailbox in plan:
        kind = mailbox.label or "left out", mailbox.note
        listed[kind] += 1
        if listed[kind] <= _MOST_LISTED:
            say(f"{kind[0]:<8}  {printable(mailbox.path)}  ({mailbox.note})")
    for (label, note), count in listed.items():
        if count > _MOST_LISTED:
            say(f"{label:<8}  {count - _MOST_LISTED} more  ({note})")


def _print_summary(training: Training, folder: str) -> None:
    outcome, omissions = training.outcome, training.omissions
    classes = f" ({by_class(dict(sorted(outcome.learned.items())))})" if outcome.learned else ""
    say(
        f"Learned {counted(outcome.learned.total(), 'message')}{classes}; {outcome.known} already known."
    )
    for count, what in (
        (outcome.relabelled, "moved to another label"),
        (outcome.waiting, "waiting where spamnb filed them, in case you move them"),
        (outcome.unlabelled, "unlabelled"),
        (outcome.left_out, "left out, as forgotten or pruned"),
        (len(outcome.conflicts), "left out, as they lie under two labels"),
        (omissions.skipped.total(), f"skipped: {printable(omissions.summary())}"),
    ):
        if count:
            say(f"{count} {what}.")
    say(f"The model in {printable(folder)} holds {by_class(training.messages)}.")
