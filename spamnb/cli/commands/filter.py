import click

from spamnb.cli import options
from spamnb.cli.filtering import run_filter


@click.command(
    "filter",
    epilog="""\b
Examples:
  spamnb filter < mail.eml | head -2
  spamnb recipe procmail    # prints the lines that call this at delivery""",
)
@options.threshold_for_this_call
@click.option("--log", metavar="USER", help="Write each verdict to the mail log, under this name.")
@options.model
def command(threshold: float | None, log: str | None, model: str | None) -> int:
    """Copy one message through, with an X-Spamnb header added.

    Exits 0 with the whole message, or 75 for a bad option or a failed read or write. Mail that
    cannot be scored is passed on as unsure, with the reason in the header and in syslog.
    """
    return run_filter(model, threshold, log)
