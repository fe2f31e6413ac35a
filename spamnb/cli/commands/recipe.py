import os
import pwd
import sys
from contextlib import suppress

import click

from spamnb.cli import options
from spamnb.cli.recipes.rendering import TEMPLATES, render
from spamnb.cli.terminal import warn, write
from spamnb.errors import SpamnbError
from spamnb.scoring.folder import model_folder
from spamnb.stores.layout import plan_corpus
from spamnb.stores.maildir import is_maildir

_RUN_AS_AN_ACCOUNT = ("postfix", "exim", "daemon")


@click.command(
    "recipe",
    epilog="""\b
Examples:
  spamnb recipe procmail >> ~/.procmailrc
  (crontab -l; spamnb recipe cron) | crontab -
  spamnb recipe postfix --model /var/lib/spamnb""",
)
@click.argument("program", type=click.Choice(list(TEMPLATES)), metavar="PROGRAM")
@click.option(
    "--maildir",
    type=options.PATH,
    default="~/Maildir",
    metavar="DIR",
    help="The mail to file spam in and to retrain from. Default: ~/Maildir.",
)
@click.option(
    "--user",
    metavar="ACCOUNT",
    help="Who runs spamnb for a server. Default: the model's owner, or spamnb in place of root.",
)
@click.option(
    "--group",
    metavar="NAME",
    help="Who may use the daemon's socket. Default: mail; for exim, Debian-exim.",
)
@click.option(
    "--socket",
    type=options.PATH,
    default="/run/spamnb/spamnb.sock",
    metavar="PATH",
    help="The daemon's socket. Default: /run/spamnb/spamnb.sock.",
)
@options.model
def command(
    program: str, maildir: str, user: str | None, group: str | None, socket: str, model: str | None
) -> None:
    """Print configuration that connects spamnb to another program.

    PROGRAM is procmail, maildrop, getmail, dovecot, postfix or exim to filter mail; cron or systemd
    to retrain; mutt or notmuch to correct; or daemon, for a systemd unit that runs `spamnb serve`.
    Where a recipe is several files, each starts with a line `# ==> FILE <==`.
    """
    folder, maildir = model_folder(model), _absolute(maildir)
    owner = _owner(folder)
    user = user or (owner if owner and owner != "root" else "spamnb")
    values = {
        # Links stay unresolved, as an upgrade may move what they point to.
        "spamnb": _absolute(sys.argv[0]),
        "model": folder,
        "maildir": maildir,
        "junk": _junk_folder(maildir),
        "user": user,
        "group": group or ("Debian-exim" if program == "exim" else "mail"),
        "socket": _absolute(socket),
    }
    write(os.fsencode(render(program, values)))
    if program in _RUN_AS_AN_ACCOUNT and owner != user:
        warn(
            f"this runs spamnb as {user}, who has no model in {folder}; "
            "train one as that account and name it with --model"
        )


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _owner(folder: str) -> str | None:
    with suppress(OSError, KeyError):
        return pwd.getpwuid(os.stat(folder).st_uid).pw_name
    return None


def _junk_folder(maildir: str) -> str:
    """The one that `train` learns spam from, whatever it is called, or else a new one."""
    with suppress(SpamnbError):
        for mailbox in plan_corpus(maildir):
            if mailbox.label == "spam" and is_maildir(mailbox.name):
                return mailbox.name
    return os.path.join(maildir, ".Junk")
