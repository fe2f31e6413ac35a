import os
import sys
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.recipes import system
from spamnb.cli.recipes.installing import Installed, install
from spamnb.cli.recipes.junk import junk_values
from spamnb.cli.recipes.rendering import Values, render
from spamnb.cli.recipes.schedule import TRAINS_OPTIONS, schedule_values
from spamnb.cli.recipes.servers import DOVECOT_VERSIONS, dovecot_values, postfix_values
from spamnb.cli.terminal import printable, say, warn, write
from spamnb.errors import UsageError
from spamnb.scoring.folder import model_folder

_AGENTS = ("procmail", "maildrop")
_SCHEDULERS = ("cron", "systemd")
_SERVERS = ("dovecot", "postfix", "exim", "daemon")
PROGRAMS = (*_AGENTS, "getmail", *_SERVERS, *_SCHEDULERS, "mutt", "notmuch")

_ONLY_FOR = {
    "installing": _AGENTS,
    **dict.fromkeys(("corpora", *TRAINS_OPTIONS, "sort"), _SCHEDULERS),
    **dict.fromkeys(("dovecot_version", "per_user", "mail_user", "domains"), ("dovecot",)),
}
_DEFAULT_MAIL = "~/Maildir"
_DEFAULT_SOCKET = "/run/spamnb/spamnb.sock"
_DEFAULT_GROUPS = {"postfix": "postfix", "exim": "Debian-exim", "daemon": "mail"}


@click.command(
    "recipe",
    epilog="""\b
Examples:
  spamnb recipe procmail --install
  (crontab -l; spamnb recipe cron ~/Maildir) | crontab -
  spamnb recipe systemd imaps://me@mail.example --password-command 'pass mail' --sort
  spamnb recipe postfix --model /var/lib/spamnb
  spamnb recipe dovecot --model /var/lib/spamnb --per-user --mail-user vmail""",
)
@click.argument("program", type=click.Choice(PROGRAMS), metavar="PROGRAM")
@click.option(
    "--install",
    "installing",
    is_flag=True,
    help="Put the recipe above your rules in ~/.procmailrc or ~/.mailfilter, and keep a backup.",
)
@click.option(
    "--maildir",
    type=options.PATH,
    metavar="DIR",
    help=f"Your Maildir, or your folder of mbox files. Default: {_DEFAULT_MAIL}.",
)
@options.sources
@click.option("--unlabelled", multiple=True, type=options.PATH, help="As for train.")
@click.option("--sort", is_flag=True, help="For cron and systemd: run `spamnb sort` too.")
@click.option(
    "--dovecot-version",
    type=click.Choice(DOVECOT_VERSIONS),
    help="Default: that of the installed Dovecot, else 2.3.",
)
@click.option(
    "--per-user", is_flag=True, help="For dovecot: keep a model for each user, in the daemon."
)
@click.option(
    "--mail-user",
    metavar="ACCOUNT",
    help="With --per-user: the account that owns the mail. Default: vmail if it exists, else --user.",
)
@click.option(
    "--domain",
    "domains",
    multiple=True,
    metavar="DOMAIN",
    help="With --per-user: bob@DOMAIN is the user bob. Repeatable.",
)
@click.option(
    "--user",
    metavar="ACCOUNT",
    help="Who runs the daemon. Default: the model's owner, or spamnb in place of root.",
)
@click.option(
    "--group",
    metavar="NAME",
    help="Who may use the daemon's socket. Default: the mail server's group; for daemon, mail.",
)
@click.option(
    "--socket",
    type=options.PATH,
    metavar="PATH",
    help=f"The daemon's socket. Default: {_DEFAULT_SOCKET}; for postfix, one in its queue's folder.",
)
@options.model
def command(program: str, model: str | None, **given: Any) -> None:
    """Print configuration that connects spamnb to another program.

    PROGRAM is procmail, maildrop, getmail, dovecot, postfix or exim to filter mail; mutt or notmuch
    to correct; daemon, for a systemd unit that runs `spamnb serve`; or cron or systemd to retrain,
    from mail named as for `spamnb train`. Where a recipe is several files, each starts with a line
    `# ==> FILE <==`.
    """
    _refuse_misplaced_options(program, given)
    folder = model_folder(model)
    values: Values = {"spamnb": system.absolute(sys.argv[0]), "model": folder}
    if program in _AGENTS:
        mail = system.absolute(given["maildir"] or _DEFAULT_MAIL)
        values = {**values, **junk_values(program, mail)}
    elif program in _SCHEDULERS:
        values = {**values, **schedule_values(given, _DEFAULT_MAIL)}
    elif program in _SERVERS:
        values = {**values, **_server(program, folder, given)}
    templates = [program, "sieve"] if program == "dovecot" else [program]
    if program == "exim" or given["per_user"]:
        templates.insert(0, "daemon")
    text = render(templates, values)

    if given["installing"]:
        _report(install(program, text), str(values["junk"]))
    else:
        write(os.fsencode(text))
    runs_a_daemon = program == "postfix" or "daemon" in templates
    if runs_a_daemon and system.owner(folder) != values["user"]:
        warn(
            f"this runs spamnb as {values['user']}, who has no model in {folder}; "
            "train one as that account and name it with --model"
        )


def _refuse_misplaced_options(program: str, given: dict[str, Any]) -> None:
    for parameter in command.params:
        name = parameter.name or ""
        if given.get(name) and program not in _ONLY_FOR.get(name, PROGRAMS):
            what = "a path without --maildir" if name == "corpora" else parameter.opts[0]
            raise UsageError(f"{what} is only for {' and '.join(_ONLY_FOR[name])}")
    if (given["mail_user"] or given["domains"]) and not given["per_user"]:
        raise UsageError("--mail-user and --domain need --per-user")


def _server(program: str, model: str, given: dict[str, Any]) -> Values:
    owner = system.owner(model)
    user = given["user"] or (owner if owner and owner != "root" else "spamnb")
    mail_user = given["mail_user"] or ("vmail" if system.has_account("vmail") else user)
    socket = given["socket"] and system.absolute(given["socket"])
    user_models = os.path.join(model, "users") if given["per_user"] else ""
    serving = ["--model", model]
    if user_models:
        serving += ["--user-models", user_models, "--mail-user", mail_user]
        serving += [word for domain in given["domains"] for word in ("--domain", domain)]
    return {
        "user": user,
        "group": given["group"] or _DEFAULT_GROUPS.get(program) or system.group_of(mail_user),
        "socket": socket or _DEFAULT_SOCKET,
        "user_models": user_models,
        "serving": serving,
        **(postfix_values(socket) if program == "postfix" else {}),
        **(dovecot_values(given["dovecot_version"]) if program == "dovecot" else {}),
    }


def _report(installed: Installed, junk: str) -> None:
    place = f"{printable(installed.path)}, at line {installed.line}"
    if not installed.changed:
        say(f"The recipe is already in {place}. Nothing was changed.")
        return
    done = "Replaced spamnb's recipe in" if installed.replaced else "Added the recipe to"
    say(f"{done} {place}, above any rules. Spam will go to {printable(junk)}.")
    if installed.backup:
        say(f"The file as it was is in {printable(installed.backup)}.")
