import signal
import sys
import time
from collections.abc import Callable, Iterable

import click

from spamnb.cli import login, options
from spamnb.cli.advice import training_advice
from spamnb.cli.classifying import described
from spamnb.cli.inputs import warn_of
from spamnb.cli.terminal import counted, flush, say, warn
from spamnb.errors import BusyError, UnavailableError, UsageError
from spamnb.parallel.workers import Workers
from spamnb.scoring.folder import model_folder
from spamnb.scoring.scorer import Scorer
from spamnb.sorting.account import Account, cannot_be_sorted, open_account
from spamnb.sorting.sorter import Batch, Sorter
from spamnb.stores.imap.errors import DisconnectedError
from spamnb.stores.imap.secret import Secret

# Servers and routers drop a silent line after a few minutes.
_SECONDS_BETWEEN_LOOKS = 60
_REST_SECONDS = 1
_LONGEST_PAUSE_SECONDS = 120


@click.command(
    "sort",
    epilog="""\b
Examples:
  spamnb sort ~/Maildir
  spamnb sort imaps://me@mail.example --password-command 'pass mail' --watch
  spamnb sort --all --dry-run ~/Maildir
  spamnb sort --undo ~/Maildir""",
)
@click.argument("name", type=options.PATH, metavar="ACCOUNT")
@click.option("--all", "with_read", is_flag=True, help="Take read mail too.")
@click.option("--dry-run", is_flag=True, help="Print what would be moved, and change nothing.")
@click.option("--undo", is_flag=True, help="Put back what the last run moved.")
@click.option("--watch", is_flag=True, help="Keep going, and sort mail as it arrives.")
@login.options
@options.jobs
@options.as_json
@options.quiet
@options.model
def command(
    name: str,
    with_read: bool,
    dry_run: bool,
    undo: bool,
    watch: bool,
    password_command: str | None,
    token_command: str | None,
    jobs: int | None,
    as_json: bool,
    quiet: bool,
    model: str | None,
) -> None:
    """Move unread spam from the Inbox to Junk, and print what was moved.

    ACCOUNT is a Maildir or imaps://USER@HOST. A message is moved once: what you bring back stays.
    """
    if watch and (undo or dry_run):
        raise UsageError("--watch cannot go with --undo or --dry-run; leave one out")
    account = open_account(name, Secret(password_command, token_command))
    if account is None:
        raise cannot_be_sorted(name)
    folder = model_folder(model)

    def run_once(is_first: bool = True) -> int | None:
        """How many were moved. None if the model cannot judge yet."""
        scorer = Scorer.open(folder)
        if not scorer.trained and not undo:
            if is_first:
                advice = training_advice(scorer.messages, scorer.facts.min_messages)[0]
                warn(f"nothing is moved: {advice}")
            return None
        sorter = Sorter(folder, scorer, account, Workers(jobs), dry_run)
        batches = [sorter.undo()] if undo else sorter.sort(with_read, with_read and is_first)
        count = _print(batches, as_json, quiet)
        warn_of(sorter.omissions)
        if sorter.spared and not (quiet or as_json or watch):
            warn(
                f"left {sorter.spared} that look like spam, as they were brought back or called wanted"
            )
        return count

    if watch:
        _watch(account, run_once)
    elif (count := run_once()) is not None and not (quiet or as_json):
        where = "back to the Inbox" if undo else "to Junk"
        say(f"{'Would move' if dry_run else 'Moved'} {counted(count, 'message')} {where}.")


def _print(batches: Iterable[Batch], as_json: bool, quiet: bool) -> int:
    count = 0
    for batch in batches:
        count += len(batch)
        if not quiet:
            for place, item in batch.items():
                say(described(item.verdict, item.heading, place.source, as_json))
            flush()
    return count


def _watch(account: Account, run_once: Callable[[bool], object]) -> None:
    """Only mistakes in the command, which the first run shows, and a refused login end it."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    is_first, pause = True, 1
    while True:
        try:
            has_looked = run_once(is_first) is not None
            is_first, pause = False, 1
            time.sleep(_REST_SECONDS)  # so that a burst of mail is sorted in a few runs
            if has_looked:
                account.wait(_SECONDS_BETWEEN_LOOKS)
        except (UnavailableError, BusyError) as error:
            if is_first and not isinstance(error, DisconnectedError | BusyError):
                raise
            cause, _, _ = str(error).rpartition("; ")
            warn(f"{cause}; trying again in {counted(pause, 'second')}")
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
