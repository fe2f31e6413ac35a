"""Print recipes, install their files, and look at the mail that they deliver."""

import re
import subprocess
import time
from pathlib import Path

from spamnb.cli.recipes.rendering import fill
from tests.support import SPAMNB, UNSEEN

SPAM = (UNSEEN / "spam-prize.eml").read_bytes()
HAM = (UNSEEN / "ham-meeting.eml").read_bytes()
FORGED = b"X-Spamnb: spam; log-odds=+9.00\n" + HAM
AWKWARD = """a b'c"d $HOME %h `id` #;&(é)*"""
FAULTS = {
    "missing": None,
    "killed": "cat > /dev/null; echo 'Subject: half'; kill -9 $$",
    "failing": "exit 75",
}


def run(*command, stdin=b"", code=0, **options):
    command = list(map(str, command))
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=180, **options)
    assert code is None or done.returncode == code, done.stderr.decode(errors="replace")
    return done


def recipe(*arguments, program=SPAMNB, **options):
    return run(program, "recipe", *arguments, **options).stdout.decode()


def released_recipe(name, **values):
    """What the first release printed, and its users have installed."""
    template = (Path(__file__).parent / "released" / f"{name}.txt").read_text()
    return fill(template, {key: str(value) for key, value in values.items()})


def link_to(program, folder, name=AWKWARD):
    """spamnb under another path, which a test may then break."""
    (folder / name).mkdir()
    link = folder / name / "spamnb"
    link.symlink_to(program)
    return link


def break_program(link, fault):
    link.unlink()
    if FAULTS[fault]:
        link.write_text(f"#!/bin/sh\n{FAULTS[fault]}\n")
        link.chmod(0o755)


def install(text, root):
    """Write a recipe's files with `root` in place of /etc and ~. Returns their paths by name."""
    text = re.sub(r"(?<=[ =:])(/etc|~)/", f"{root}/", text)
    _, *parts = re.split(r"(?m)^# ==> (\S+).* <==\n", text)
    paths = {}
    for name, content in zip(parts[::2], parts[1::2], strict=True):
        path = root / name
        assert path.is_relative_to(root)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(content)
        path.chmod(0o755 if content.startswith("#!") else 0o644)
        paths[path.name] = path
    return paths


def make_maildir(path):
    for part in ("cur", "new", "tmp"):
        (path / part).mkdir(parents=True, exist_ok=True)
    return path


def messages(maildir):
    return [path.read_bytes() for part in ("new", "cur") for path in maildir.glob(f"{part}/*")]


def padded(raw, size):
    """The message with an attachment that brings it to about `size` bytes."""
    header, _, body = raw.partition(b"\n\n")
    header = re.sub(rb"(?mi)^(Content-[\w-]+|MIME-Version):.*\n?", b"", header).rstrip()
    return (
        header + b'\nContent-Type: multipart/mixed; boundary="b"\n\n--b\n\n' + body
        + b"--b\nContent-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\n"
        + (b"QUJD" * 19 + b"\n") * (size // 77) + b"--b--\n"
    )  # fmt: skip


def stamps(raw):
    return re.findall(rb"(?mi)^X-Spamnb: (\w+);", raw)


def unstamped(raw):
    return re.sub(rb"(?m)^X-Spamnb: .*\n", b"", raw)


def wait_for(condition, log):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    return result
