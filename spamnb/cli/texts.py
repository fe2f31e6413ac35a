"""The options for bare texts, and for data sets of labelled texts."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from spamnb.cli.inputs import only_message
from spamnb.cli.terminal import warn
from spamnb.errors import UsageError
from spamnb.stores.imap.secret import Secret

Command = TypeVar("Command", bound=Callable[..., Any])

bare_text = click.option(
    "--text", metavar="TEXT", help="A bare text, such as an SMS, in place of mail."
)


def labelled_texts(command: Command) -> Command:
    """The fields of `TextOptions`."""
    for option, content in (("--text-column", "texts"), ("--label-column", "labels")):
        about = f"The column of a CSV or TSV file that holds the {content}, if that is unclear."
        command = click.option(option, metavar="NAME|N", help=about)(command)
    about = "The files are plain texts, one each, and not mail."
    return click.option("--text", "plain", is_flag=True, help=about)(command)


def message_or_text(path: str | None, text: str | None, secret: Secret | None = None) -> bytes:
    """The one message that a PATH or `bare_text` gives, or else standard input."""
    if text is None:
        return only_message(path, secret)
    if path is not None:
        raise UsageError("--text is the text itself, and takes no PATH; leave one out")
    if os.path.isfile(text):
        warn(f'--text scores the name {text} itself; for the file, give --text "$(cat FILE)"')
    from spamnb.stores.texts.wrapping import text_message

    return text_message(text)
