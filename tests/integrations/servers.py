"""Start a mail server on loopback, and stop it again."""

import os
import pwd
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.integrations.recipes import run, wait_for

NOBODY = pwd.getpwnam("nobody")
AS_NOBODY = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []}
LOOPBACK = "127.0.0.1"


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def give_to_nobody(path):
    run("chown", "-R", f"{NOBODY.pw_uid}:{NOBODY.pw_gid}", path)
    return path


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, log, ready, **options):
    with log.open("ab") as output:
        server = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **options,
        )
    try:
        wait_for(lambda: server.poll() is not None or ready(), log)
        assert server.poll() is None
        yield server
    finally:
        server.terminate()
        server.wait(30)
        print(log.read_text())  # pytest shows it after a failure
