import click

from spamnb.cli import options
from spamnb.cli.classifying import run_classify
from spamnb.parallel.workers import Workers


@click.command(
    "classify",
    epilog="""\b
Examples:
  spamnb classify mail.eml
  spamnb classify --json ~/Maildir
  find Mail -name '*.eml' | spamnb classify -
  if spamnb classify --exit-code < mail.eml; then echo junk; fi""",
)
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@options.as_json
@options.threshold_for_this_call
@click.option(
    "--exit-code", is_flag=True, help="Exit 0 if any is spam, else 2 if any is unsure, else 1."
)
@options.workers
@options.model
def command(
    paths: tuple[str, ...],
    as_json: bool,
    threshold: float | None,
    exit_code: bool,
    jobs: int | None,
    cluster: str | None,
    model: str | None,
) -> int:
    """Print each message's verdict, log-odds and source.

    PATH is a message, a folder or a mailbox. With -, standard input is a mailbox or a list of
    paths. With no PATH it is one message.
    """
    return run_classify(
        model,
        paths,
        as_json=as_json,
        exit_code=exit_code,
        threshold=threshold,
        workers=Workers(jobs, cluster),
    )
