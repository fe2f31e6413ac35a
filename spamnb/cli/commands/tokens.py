import click

from spamnb.cli import login, options, texts
from spamnb.cli.terminal import printable, say
from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from spamnb.stores.imap.secret import Secret


@click.command(
    "tokens",
    epilog="""\b
Examples:
  spamnb tokens mail.eml
  spamnb tokens Inbox.mbox:12 | grep ^url:""",
)
@click.argument("path", required=False, type=options.PATH)
@texts.bare_text
@login.options
@click.option(
    "--model", hidden=True, expose_value=False
)  # so that scripts can give it to every command
def command(path: str | None, text: str | None, **secret: str | None) -> None:
    """Print a message's tokens, one a line.

    Text that no reader sees has the prefix hidden:.
    """
    bag = tokenize(Message(texts.message_or_text(path, text, Secret(**secret))))
    for token in (*bag.tokens(), *bag.doubtful, *(b"hidden:" + each for each in bag.hidden)):
        say(printable(token.decode()))
