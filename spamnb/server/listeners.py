"""Open the sockets that clients connect to."""

import errno
import os
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spamnb.errors import BusyError, UnavailableError, UsageError
from spamnb.server.config import BACKLOG
from spamnb.server.processes import locked

LOOPBACK = "127.0.0.1"
_LONGEST_PATH_BYTES = 103  # on the strictest system


def default_socket() -> str:
    """Never in a folder where another account could take the name first."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    if os.path.isabs(runtime):
        return os.path.join(runtime, "spamnb.sock")
    return os.path.expanduser("~/.spamnb.sock")


@contextmanager
def unix_listener(path: str, gid: int | None, option: str) -> Iterator[socket.socket]:
    """`option` is the one that gave the path, for an error to name."""
    if not 0 < len(os.fsencode(path)) <= _LONGEST_PATH_BYTES:
        raise UsageError(
            f"a socket's path needs 1 to {_LONGEST_PATH_BYTES} bytes; give another {option}"
        )
    with socket.socket(socket.AF_UNIX) as listener:
        # Or of two daemons that start together, one could take the other's socket for stale.
        with locked(os.path.dirname(path) or "."):
            _clear_stale(path, option)
            _bind(listener, path, 0o600 if gid is None else 0o660)
            ours = os.lstat(path)
            if gid is not None:
                os.chown(path, -1, gid, follow_symlinks=False)
            listener.listen(BACKLOG)  # only now can anyone connect
        try:
            yield listener
        finally:
            with suppress(OSError):
                if os.path.samestat(ours, os.lstat(path)):
                    os.unlink(path)


def tcp_listener(address: str, port: int, option: str) -> socket.socket:
    try:
        family, *_, place = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(place, family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        raise UnavailableError(
            f"cannot listen on {address} port {port}: {error}; give another --address or {option}"
        ) from None


def _clear_stale(path: str, option: str) -> None:
    if not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(os.lstat(path).st_mode):
        raise UsageError(f"{path} exists and is not a socket; give another {option}")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if probe.connect_ex(path) != errno.ECONNREFUSED:
            raise BusyError(f"{path} is in use; stop what listens there, or give another {option}")
    os.unlink(path)


def _bind(listener: socket.socket, path: str, mode: int) -> None:
    umask = os.umask(0o777 & ~mode)
    try:
        listener.bind(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        os.umask(umask)
