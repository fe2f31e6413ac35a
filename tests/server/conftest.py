import tempfile
from pathlib import Path

import pytest

from tests.server.daemon import Daemon


@pytest.fixture
def socket_path(monkeypatch):
    """Short, as a socket's path must be, and within other accounts' reach. Also the default."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield Path(folder, "spamnb.sock")


@pytest.fixture
def serve(socket_path, tmp_path):
    daemons = []

    def start(model, *arguments):
        daemons.append(Daemon(tmp_path / f"log{len(daemons)}", ["--model", model, *arguments]))
        daemons[-1].wait_until_listening()
        return daemons[-1]

    yield start
    for daemon in daemons:
        daemon.stop()
    for daemon in daemons:
        assert "internal" not in daemon.log
        assert "Traceback" not in daemon.log


@pytest.fixture
def serve_both(serve, socket_path):
    """As spamd and as a milter, each on a Unix socket."""
    sockets = ["--socket", socket_path, "--milter-socket", socket_path.with_name("milter")]
    return lambda model, *arguments: serve(model, *sockets, *arguments)


@pytest.fixture
def users(tmp_path):
    (tmp_path / "users").mkdir()
    return tmp_path / "users"
