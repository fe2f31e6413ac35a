"""Start a mail server on loopback, and stop it again."""

import grp
import os
import pwd
import re
import shlex
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.integrations.recipes import run, wait_for
from tests.support import need

NOBODY = pwd.getpwnam("nobody")
AS_NOBODY = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []}
LOOPBACK = "127.0.0.1"


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def give_to_nobody(path):
    run("chown", "-R", f"{NOBODY.pw_uid}:{NOBODY.pw_gid}", path)
    return path


def make_certificate(folder):
    """For localhost, and signed by itself. Returns its path and its key's."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    run(
        *(need("openssl"), "req", "-x509", "-nodes", "-days", 2, "-subj", "/CN=localhost"),
        *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
        *("-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate),
    )
    return certificate, key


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
        server.wait(120)
        print(log.read_text())  # pytest shows it after a failure


@contextmanager
def running_unit(unit, log):
    """Runs the commands of the daemon's unit with its account and groups, as systemd would."""
    settings = dict(re.findall(r"(?m)^(\w+)=(.*)", unit.read_text()))
    group = grp.getgrnam(settings["SupplementaryGroups"]).gr_gid
    account = AS_NOBODY | {"user": settings["User"], "extra_groups": [group]}

    def words(command):
        return shlex.split(command.replace("%%", "%").replace("$$", "$"))

    if first := settings.get("ExecStartPre"):
        run(*words(first.removeprefix("+")), **({} if first.startswith("+") else account))
    log.touch()
    starts = log.read_text().count("listening on")
    with running(
        words(settings["ExecStart"]),
        log,
        lambda: log.read_text().count("listening on") > starts,
        env={},
        cwd="/",
        **account,
    ) as daemon:
        yield daemon
