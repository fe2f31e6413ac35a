"""Run `spamnb serve`, and talk to it as spamc and as a bare client."""

import os
import pwd
import re
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import SPAMNB, UNSEEN, need

SPAM = (UNSEEN / "spam-prize.eml").read_bytes()
HAM = (UNSEEN / "ham-meeting.eml").read_bytes()
PATIENCE_SECONDS = 60
ME = pwd.getpwuid(os.getuid()).pw_name

needs_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as another account")


def request(verb, raw=b"", *headers, version="1.5"):
    lines = [f"{verb} SPAMC/{version}", *headers, f"Content-length: {len(raw)}", "", ""]
    return "\r\n".join(lines).encode() + raw


def lesson(label, raw, *headers):
    return request("TELL", raw, f"Message-class: {label}", "Set: local", *headers)


def reply_of(client):
    """Up to the end of the stream, or to the reset that follows a hang-up on unread input."""
    chunks = []
    with client, suppress(ConnectionResetError):
        while chunk := client.recv(1 << 16):
            chunks.append(chunk)
    return b"".join(chunks)


def code_of(reply):
    return int(reply.split()[1])


def body_of(reply):
    return reply.partition(b"\r\n\r\n")[2]


def symbols(daemon, user, raw=SPAM):
    return body_of(daemon.ask(request("SYMBOLS", raw, f"User: {user}")))


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def children(pid):
    return [int(n) for n in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def megabytes(pid, field="VmRSS"):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def connect(place, data=b""):
    client = socket.socket(socket.AF_UNIX if isinstance(place, str) else socket.AF_INET)
    client.connect(place)
    client.settimeout(PATIENCE_SECONDS)
    if data:
        client.sendall(data)
    return client


class Daemon:
    def __init__(self, log, arguments):
        self._log = log
        with open(log, "wb") as file:
            self.process = subprocess.Popen([SPAMNB, "serve", *map(str, arguments)], stderr=file)

    def wait_until_listening(self):
        self.place = self._place_after("spamnb: listening on")
        assert self.ask(b"PING SPAMC/1.5\r\n\r\n") == b"SPAMD/1.5 0 PONG\r\n"

    @property
    def milter(self):
        return self._place_after("milter listening on")

    def _place_after(self, words):
        found = eventually(lambda: re.search(rf"{words} (.*)\n", self._running_log()))
        host, _, port = found[1].partition(" port ")
        return (host, int(port)) if port else host

    def _running_log(self):
        assert self.process.poll() is None, self.log
        return self.log

    @property
    def log(self):
        return self._log.read_text()

    @property
    def workers(self):
        return children(self.process.pid)

    def connect(self, data=b""):
        return connect(self.place, data)

    def ask(self, data):
        client = self.connect(data)
        client.shutdown(socket.SHUT_WR)
        return reply_of(client)

    def spamc(self, *arguments, stdin=b"", strict=True, **options):
        """Unless strict, it passes the message on unfiltered after a fault."""
        on_unix = isinstance(self.place, str)
        place = ["-U", self.place] if on_unix else ["-d", self.place[0], "-p", str(self.place[1])]
        command = [need("spamc"), "-F", "/dev/null", "-s", "50000000", *place, *arguments]
        command += ["-x"] * strict
        return subprocess.run(
            command, input=stdin, capture_output=True, timeout=PATIENCE_SECONDS, **options
        )

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)
