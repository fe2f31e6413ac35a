"""The options that give the secret of an IMAP account."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_password = click.option(
    "--password-command",
    metavar="COMMAND",
    help="A shell command that prints the IMAP password. Default: ask on the terminal.",
)
_token = click.option(
    "--token-command",
    metavar="COMMAND",
    help="A shell command that prints an OAuth 2 access token, in place of a password.",
)


def options(command: Command) -> Command:
    """Gives the command `password_command` and `token_command`, which make a `Secret`."""
    return _password(_token(command))
