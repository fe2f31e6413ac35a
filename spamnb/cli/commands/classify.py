import click

from spamnb.cli import login, options, texts
from spamnb.cli.classifying import run_classify
from spamnb.parallel.workers import Workers
from spamnb.stores.imap.secret import Secret


@click.command(
    "classify",
    epilog="""\b
Examples:
  spamnb classify mail.eml
  spamnb classify --json ~/Maildir
  spamnb classify --long --only spam imaps://me@mail.example
  spamnb classify --text 'You have won a prize'
  find Mail -name '*.eml' | spamnb classify -
  if spamnb classify --exit-code < mail.eml; then echo junk; fi""",
)
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@texts.bare_text
@click.option("--long", is_flag=True, help="Print each message's date, sender and subject too.")
@click.option(
    "--only",
    multiple=True,
    metavar="VERDICT",
    help="Print only the messages with this verdict, such as spam. May be repeated.",
)
@options.as_json
@options.threshold_for_this_call
@click.option(
    "--exit-code", is_flag=True, help="Exit 0 if any is spam, else 2 if any is unsure, else 1."
)
@login.options
@options.workers
@options.model
def command(
    paths: tuple[str, ...],
    text: str | None,
    long: bool,
    only: tuple[str, ...],
    as_json: bool,
    threshold: float | None,
    exit_code: bool,
    password_command: str | None,
    token_command: str | None,
    jobs: int | None,
    cluster: str | None,
    model: str | None,
) -> int:
    """Print each message's verdict, log-odds and source.

    PATH is a message, a folder, a mailbox or imaps://USER@HOST[/FOLDER]. With -, standard input is
    a mailbox or a list of paths. With no PATH it is one message.
    """
    return run_classify(
        model,
        paths,
        as_json=as_json,
        exit_code=exit_code,
        threshold=threshold,
        workers=Workers(jobs, cluster),
        long=long,
        only=only,
        secret=Secret(password_command, token_command),
        raw=None if text is None else texts.message_or_text(paths[0] if paths else None, text),
    )
