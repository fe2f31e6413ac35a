"""Who is calling, and whose model they may use or teach."""

import os
import pwd
import socket
import sys
from struct import Struct

from spamnb.server.config import Config
from spamnb.server.spamd.protocol import Refusal
from spamnb.server.users.names import Users

# Linux's process, user and group. OpenBSD has an option of the same name, in another order.
_CREDENTIALS = Struct("iII")


def usable_folder(config: Config, client: socket.socket, user: str) -> str | None:
    """Where the user's own model would be. None if they can have none."""
    if not config.users or not user:
        return None
    uid = _peer_uid(client)
    if uid is not None and uid not in config.mail_uids and not _is_named(uid, user, config.users):
        raise Refusal(os.EX_NOPERM, "only that user or a --mail-user may give that name")
    return config.users.model_of(user)


def teachable_folder(config: Config, client: socket.socket, user: str) -> str:
    uid = _peer_uid(client)
    if uid is None and not config.allow_tell:
        raise Refusal(os.EX_NOPERM, "learning over TCP needs --allow-tell")
    if config.users and user:
        if folder := usable_folder(config, client, user):
            return folder
        raise Refusal(os.EX_NOUSER, "that name cannot have a model")
    if uid not in (None, 0, os.geteuid(), *config.mail_uids):
        raise Refusal(os.EX_NOPERM, "only the daemon's account or a --mail-user may teach the site")
    return config.model


def _peer_uid(client: socket.socket) -> int | None:
    """None over TCP, which has no credentials."""
    if client.family != socket.AF_UNIX:
        return None
    if sys.platform != "linux":
        raise Refusal(os.EX_NOPERM, "only on Linux can the daemon tell who is calling")
    credentials = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    _, uid, _ = _CREDENTIALS.unpack(credentials)
    return int(uid)


def _is_named(uid: int, user: str, users: Users) -> bool:
    """Whether the name leads to the same model as the account's own name does."""
    try:
        account = pwd.getpwuid(uid).pw_name
    except KeyError:
        return False
    if account == user:
        return True
    is_same_user = users.canonical(account) == users.canonical(user)
    return is_same_user and users.model_of(account) == users.model_of(user)
