"""Run the real commands, and make small messages."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "corpora" / "sample"
UNSEEN = ROOT / "corpora" / "sample-unseen"
BIN = Path(sys.executable).parent
SPAMNB = str(BIN / "spamnb")


def spamnb(*arguments, stdin=b"", code=0, **options):
    """Asserts the exit code, unless `code` is None, and that no traceback was printed."""
    command = [SPAMNB, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120, **options)
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    assert code is None or done.returncode == code, (done.returncode, done.stderr.decode())
    return done


def verdicts(model, *arguments, stdin=b""):
    done = spamnb("classify", "--json", "--model", model, *arguments, stdin=stdin)
    return [json.loads(line) for line in done.stdout.splitlines()]


def status(model):
    return json.loads(spamnb("status", "--json", "--model", model).stdout)


def mail(body="Hello", subject="A note", **headers):
    """Underscores in a header's name stand for hyphens."""
    fields = {"From": "sender@example.com", "To": "user@example.com", "Subject": subject}
    fields |= {name.replace("_", "-"): value for name, value in headers.items()}
    head = "".join(f"{name}: {value}\n" for name, value in fields.items()).encode()
    return head + b"\n" + (body.encode() + b"\n" if isinstance(body, str) else body)


def need(program):
    """Its path. A missing program skips the test, except in CI, where it fails it."""
    if path := shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin:/sbin"):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
