import grp
import os
import pwd
from collections.abc import Callable
from functools import partial

import click

from spamnb.cli import options
from spamnb.cli.terminal import warn
from spamnb.errors import MissingInputError, UsageError
from spamnb.mail.limits import MAX_MESSAGE_BYTES
from spamnb.scoring.folder import model_folder
from spamnb.server.config import Config
from spamnb.server.listeners import LOOPBACK, default_socket, tcp_listener, unix_listener


@click.command(
    "serve",
    epilog="""\b
Examples:
  spamnb serve --socket ~/.spamnb.sock
  spamc -U ~/.spamnb.sock < mail.eml
  spamnb serve --socket /run/spamnb/socket --group mail --workers 4""",
)
@click.option(
    "--socket",
    "path",
    type=options.PATH,
    help="The Unix socket. Default, without --port: $XDG_RUNTIME_DIR/spamnb.sock, else ~/.spamnb.sock.",
)
@click.option("--group", metavar="NAME", help="Let this group use the socket too.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Listen on this TCP port.")
@click.option("--address", metavar="ADDRESS", help=f"The address for --port. Default: {LOOPBACK}.")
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
    help="Keep a model for each user in DIR/NAME. Users without one get --model.",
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
    address: str | None,
    allow_tell: bool,
    workers: int,
    model: str | None,
    user_models: str | None,
    mail_users: tuple[str, ...],
    timeout: float,
    max_size: int,
    quiet: bool,
) -> None:
    """Score and learn mail for spamc, Exim and other clients of spamd.

    It stays in the foreground, logs to standard error, and takes up a retrained model at once.
    """
    from spamnb.server.supervisor import Opener, serve  # not needed for --help

    if port is None and (address is not None or allow_tell):
        raise click.UsageError("--address and --allow-tell need --port")
    if group is not None and path is None:
        raise click.UsageError("--group needs a --socket in a folder that the group can reach")
    if timeout <= 0:
        raise click.UsageError("--timeout must be above 0")
    if user_models is not None and not os.path.isdir(user_models):
        raise MissingInputError(f"{user_models} is not a folder; create it for --user-models")
    openers: list[Opener] = []
    if port is not None:
        openers.append(partial(tcp_listener, address or LOOPBACK, port))
    if path is not None or port is None:
        gid = None if group is None else _id_of(group, "group", lambda n: grp.getgrnam(n).gr_gid)
        path = default_socket() if path is None else os.path.expanduser(path)
        openers.append(partial(unix_listener, path, gid))
    config = Config(
        model=model_folder(model),
        user_models=user_models and os.path.abspath(user_models),
        mail_uids=frozenset(
            _id_of(name, "account", lambda n: pwd.getpwnam(n).pw_uid) for name in mail_users
        ),
        allow_tell=allow_tell,
        timeout=timeout,
        max_size=max_size,
        log_message=(lambda _: None) if quiet else warn,
        log_fault=warn,
    )
    serve(config, openers, workers)


def _id_of(name: str, kind: str, look_up: Callable[[str], int]) -> int:
    try:
        return int(name) if name.isdecimal() and len(name) < 10 else look_up(name)
    except KeyError:
        raise UsageError(f"there is no {kind} named {name}; create it, or name another") from None
