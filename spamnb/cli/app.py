"""The `spamnb` command group."""

import os
from importlib import import_module
from pkgutil import iter_modules

import click

from spamnb import __version__
from spamnb.cli import commands
from spamnb.errors import UsageError

# A file a command. `import` is a keyword, so its file is import_.py.
COMMANDS = sorted(module.name.rstrip("_") for module in iter_modules(commands.__path__))


class _LazyGroup(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"spamnb.cli.commands.{module}").command
        return command


@click.group(
    "spamnb",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  spamnb train ~/Maildir
  spamnb classify mail.eml
  spamnb recipe procmail --install""",
)
@click.version_option(__version__, "-V", "--version", message="%(prog)s %(version)s")
def spamnb() -> None:
    """A naive Bayes spam filter."""


def run(arguments: list[str]) -> int | None:
    try:
        code: int | None = spamnb.main(arguments, "spamnb", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return os.EX_USAGE
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        cause = " ".join(error.format_message().split()).rstrip(".")
        raise UsageError(
            f"{cause}; see `{context.command_path if context else 'spamnb'} --help`"
        ) from None
    except click.Abort:
        raise KeyboardInterrupt from None
    except SystemExit as error:
        if error.code == 1:  # how click leaves on a closed pipe
            raise BrokenPipeError from None
        raise
    return code
