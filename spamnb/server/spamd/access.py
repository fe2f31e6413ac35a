"""Who is calling, and whose model they may use or teach."""

import os
import pwd
import socket
from struct import Struct

from spamnb.server.config import Config
from spamnb.server.spamd.protocol import Refusal

_CREDENTIALS = Struct("iII")  # process, user, group
_LONGEST_FILE_NAME = 255


def usable_folder(config: Config, client: socket.socket, user: str) -> str | None:
    """Where the user's own model would be. None if they can have none."""
    if not config.user_models or not user:
        return None
    uid = _peer_uid(client)
    if uid is not None and uid not in config.mail_uids and not _is_named(uid, user):
        raise Refusal(os.EX_NOPERM, "only that user or a --mail-user may give that name")
    if "/" in user or user.startswith(".") or not user.isprintable():
        return None
    too_long = len(os.fsencode(user)) > _LONGEST_FILE_NAME
    return None if too_long else os.path.join(config.user_models, user)


def teachable_folder(config: Config, client: socket.socket, user: str) -> str:
    uid = _peer_uid(client)
    if uid is None and not config.allow_tell:
        raise Refusal(os.EX_NOPERM, "learning over TCP needs --allow-tell")
    if config.user_models and user:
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
    if not hasattr(socket, "SO_PEERCRED"):
        raise Refusal(os.EX_NOPERM, "this system does not say who is calling")
    credentials = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    return int(_CREDENTIALS.unpack(credentials)[1])


def _is_named(uid: int, user: str) -> bool:
    try:
        return pwd.getpwuid(uid).pw_name == user
    except KeyError:
        return False
