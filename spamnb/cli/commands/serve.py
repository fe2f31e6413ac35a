import grp
import os
import pwd
from collections.abc import Callable, Iterator
from functools import partial

import click

from spamnb.cli import options
from spamnb.cli.terminal import warn
from spamnb.errors import MissingInputError, SpamnbError, UsageError
from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.scoring.folder import model_folder
from spamnb.server.config import Config
from spamnb.server.listeners import LOOPBACK, default_socket, tcp_listener, unix_listener
from spamnb.server.users.names import Users

_PORT = click.IntRange(0, 65535)
_GROUP_NEEDS = "--group needs a --socket or --milter-socket in a folder that the group can reach"
_REJECTING_NEEDS = "--reject-above needs --milter-socket or --milter-port"


@click.command(
    "serve",
    epilog="""\b
Examples:
  spamnb serve --socket ~/.spamnb.sock
  spamc -U ~/.spamnb.sock -s 104857600 < mail.eml
  spamnb serve --socket /run/spamnb/socket --group mail --workers 4
  spamnb serve --milter-port 7831 --reject-above 8""",
)
@click.option(
    "--socket",
    "path",
    type=options.PATH,
    help="For spamc. Default, with no other socket or port: $XDG_RUNTIME_DIR/spamnb.sock, else ~/.spamnb.sock.",
)
@click.option("--group", metavar="NAME", help="Let this group use the sockets too.")
@click.option("--port", type=_PORT, metavar="N", help="Listen for spamc on this TCP port.")
@click.option("--milter-socket", type=options.PATH, help="Be a milter on this Unix socket.")
@click.option("--milter-port", type=_PORT, metavar="N", help="Be a milter on this TCP port.")
@click.option(
    "--reject-above",
    type=options.NUMBER,
    metavar="LOG-ODDS",
    help="Let the milter reject spam that scores above this. Default: reject nothing.",
)
@click.option(
    "--spamassassin-headers",
    is_flag=True,
    help="Write X-Spam-Status and X-Spam-Flag too, for spamass-milter, isbg and the like.",
)
@click.option(
    "--address", metavar="ADDRESS", help=f"The address for the ports. Default: {LOOPBACK}."
)
@click.option(
    "--allow-tell", is_flag=True, help="Let anyone who reaches the port teach the models."
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Processes that score mail. Default: 1.",
)
@options.model
@click.option(
    "--user-models",
    type=options.PATH,
    metavar="DIR",
    help="Keep a model for each user in DIR/NAME, on top of --model.",
)
@click.option(
    "--domain",
    "domains",
    multiple=True,
    metavar="DOMAIN",
    help="A domain of the site, so that bob@DOMAIN is the user bob. Repeatable.",
)
@click.option(
    "--mail-user",
    "mail_users",
    multiple=True,
    metavar="ACCOUNT",
    help="A mail server's account, which may speak for any user and teach --model. Repeatable.",
)
@click.option(
    "--timeout",
    type=options.NUMBER,
    default=30.0,
    metavar="SECONDS",
    help="The time that a client has to send its request, and again to read the reply. Default: 30.",
)
@click.option(
    "--max-size",
    type=click.IntRange(1, 1 << 31),
    default=MAX_MESSAGE_BYTES,
    metavar="BYTES",
    help=f"Refuse larger messages. Default: {MAX_MESSAGE_BYTES}.",
)
@options.quiet
def command(
    path: str | None,
    group: str | None,
    port: int | None,
    milter_socket: str | None,
    milter_port: int | None,
    reject_above: float | None,
    spamassassin_headers: bool,
    address: str | None,
    allow_tell: bool,
    workers: int,
    model: str | None,
    user_models: str | None,
    domains: tuple[str, ...],
    mail_users: tuple[str, ...],
    timeout: float,
    max_size: int,
    quiet: bool,
) -> None:
    """Score and learn mail for spamc, Exim and Postfix, as spamd and as a milter.

    It stays in the foreground, logs to standard error, and takes up a retrained model at once.
    """
    # These are not needed for --help.
    from spamnb.server.milter.service import Milter
    from spamnb.server.spamd.service import Spamd
    from spamnb.server.supervisor import Opener, Protocol, serve

    has_port = port is not None or milter_port is not None
    has_socket = path is not None or milter_socket is not None
    has_milter = milter_socket is not None or milter_port is not None
    for is_wrong, remedy in [
        (allow_tell and port is None, "--allow-tell needs --port"),
        (address is not None and not has_port, "--address needs --port or --milter-port"),
        (group is not None and not has_socket, _GROUP_NEEDS),
        (reject_above is not None and not has_milter, _REJECTING_NEEDS),
        (bool(domains) and user_models is None, "--domain needs --user-models"),
        (timeout <= 0, "--timeout must be above 0"),
    ]:
        if is_wrong:
            raise click.UsageError(remedy)
    if user_models is not None and not os.path.isdir(user_models):
        raise MissingInputError(f"{user_models} is not a folder; create it for --user-models")
    if reject_above is not None and reject_above < (threshold := _threshold(model_folder(model))):
        raise UsageError(f"--reject-above may not be under the threshold, {threshold:g}; raise it")
    if not has_port and not has_socket:
        path = default_socket()
    gid = None if group is None else _id_of(group, "group", lambda n: grp.getgrnam(n).gr_gid)

    def openers(prefix: str, number: int | None, file: str | None) -> Iterator[Opener]:
        if number is not None:
            yield partial(tcp_listener, address or LOOPBACK, number, f"{prefix}port")
        if file is not None:
            yield partial(unix_listener, os.path.expanduser(file), gid, f"{prefix}socket")

    places: list[tuple[Protocol, Opener]] = [
        *((Spamd, opener) for opener in openers("--", port, path)),
        *((Milter, opener) for opener in openers("--milter-", milter_port, milter_socket)),
    ]
    config = Config(
        model=model_folder(model),
        users=Users(os.path.abspath(user_models), domains) if user_models else None,
        mail_uids=frozenset(
            _id_of(name, "account", lambda n: pwd.getpwnam(n).pw_uid) for name in mail_users
        ),
        allow_tell=allow_tell,
        reject_above=reject_above,
        spamassassin_headers=spamassassin_headers,
        timeout=timeout,
        max_size=max_size,
        log_message=(lambda _: None) if quiet else warn,
        log_fault=warn,
    )
    serve(config, places, workers)


def _threshold(folder: str) -> float:
    """The model's, or the default: the daemon starts without a model, and accepts the mail."""
    from spamnb.scoring.scorer import Scorer
    from spamnb.training.settings import Settings

    try:
        return Scorer.open(folder).threshold
    except (SpamnbError, OSError):
        return Settings().spam_above


def _id_of(name: str, kind: str, look_up: Callable[[str], int]) -> int:
    try:
        return int(name) if name.isdecimal() and len(name) < 10 else look_up(name)
    except KeyError:
        raise UsageError(f"there is no {kind} named {name}; create it, or name another") from None
