"""Sample mail, and ways to watch a command."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

from tests.support import SAMPLE, SPAMNB, UNSEEN

SPAM, HAM = UNSEEN / "spam-prize.eml", UNSEEN / "ham-meeting.eml"
FROM_LINE = b"From sender@example.com Sat Jan  2 10:00:00 2021\n"
SAMPLE_SIZES = {label: len(list((SAMPLE / label).iterdir())) for label in ("ham", "spam")}
HEAVY = {"click", "numpy", "scipy", "joblib", "sqlite3"}


def sample(label):
    return sorted((SAMPLE / label).iterdir())


def mbox(*files):
    return b"".join(FROM_LINE + file.read_bytes() + b"\n" for file in files)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def one_line(done):
    """The error, which must be all that the command printed."""
    assert done.stdout == b""
    (line,) = done.stderr.decode().splitlines()
    assert re.match(r"spamnb: .+(; | must be ).+", line), line
    return line


def on_terminal(stream, *arguments):
    """What the command writes to `stream`, stdout or stderr, when that is a terminal."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | {stream: theirs}
    with subprocess.Popen([SPAMNB, *arguments], **streams) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux reports a terminal's end
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    return shown


def imported_by(*command):
    """The packages that a command imports to handle one message."""
    script = (
        "import os, runpy, sys; leave = os._exit; sys.argv.pop(0);"
        "os._exit = lambda code: (os.write(2, ' '.join(sys.modules).encode()), leave(code));"
        "runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *command], input=SPAM.read_bytes(), capture_output=True
    )
    assert done.returncode == 0
    return {name.partition(".")[0] for name in done.stderr.decode().split()}
