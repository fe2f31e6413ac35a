"""`allow` and `block`, which differ only in the label that they give."""

import click

from spamnb.cli import options
from spamnb.cli.terminal import printable, say
from spamnb.scoring.folder import model_folder
from spamnb.training import sender_lists


def list_command(name: str, label: str, summary: str) -> click.Command:
    @click.command(
        name,
        help=f"""{summary}

        An entry is an address, or @domain for a domain and those under it. It is matched against
        the real address in From. With no entry, print the list.""",
        epilog=f"""\b
Examples:
  spamnb {name} news@mail.example @shop.example
  spamnb {name} --remove @shop.example
  spamnb {name}""",
    )
    @click.argument("entries", nargs=-1, metavar="[ADDRESS|@DOMAIN]...")
    @click.option("--remove", is_flag=True, help="Take the entries off the list.")
    @click.option("--list", "listing", is_flag=True, help="Print the list.")
    @options.quiet
    @options.model
    def command(
        entries: tuple[str, ...], remove: bool, listing: bool, quiet: bool, model: str | None
    ) -> None:
        folder = model_folder(model)
        if remove and not entries:
            raise click.UsageError("--remove needs an address or @domain")
        if entries:
            (sender_lists.remove if remove else sender_lists.add)(folder, label, entries)
        if listing or not entries:
            for entry in sender_lists.listed(folder, label):
                say(printable(entry))
        elif not quiet:
            done = "is no longer" if remove else "is now"
            for entry in entries:
                say(f"Mail from {printable(entry)} {done} {name}ed.")

    return command
