from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.listing import print_folders, skips_nothing
from spamnb.cli.terminal import warn
from spamnb.cli.training_report import print_summary, print_warnings
from spamnb.parallel.workers import Workers
from spamnb.scoring.folder import model_folder
from spamnb.training.kept_settings import kept_settings
from spamnb.training.trainer import no_progress_bar, open_store, train


@click.command(
    "train",
    epilog="""\b
Examples:
  spamnb train corpus/                 # holds ham and spam, as folders or mbox files
  spamnb train --quiet ~/Maildir       # from cron
  spamnb train imaps://me@mail.example --password-command 'pass mail'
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

    CORPUS is a folder that holds ham and spam, a Maildir, a Thunderbird account folder, a Gmail
    Takeout mbox, an IMAP account or a CSV file of labelled texts. Training adds to what is known,
    reads only what is new, and keeps its settings with the model.
    """
    folder, sources, changes = (
        model_folder(model),
        options.take_sources(given),
        options.setting_changes(given),
    )
    if dry_run:
        print_folders(open_store(sources, kept_settings(folder), changes, fresh).folders())
        return
    bar = no_progress_bar if quiet else options.progress_bar
    training = train(
        folder, sources, changes, fresh=fresh, workers=Workers(jobs, cluster), progress_bar=bar
    )
    if not quiet:
        print_folders(training.folders, training.sizes)
        print_summary(training, folder, sources.paths, changes)
    if sources.paths and set(changes.get("skip", ())) - {"off"} and skips_nothing(training.folders):
        warn("--skip matches no folder; check its spelling against `spamnb train --dry-run`")
    print_warnings(training, urgent_only=quiet)
