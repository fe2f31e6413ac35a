"""Distinct messages on which the sample model is sure, and helpers to run `sort`."""

import json
import subprocess
import time
from contextlib import contextmanager

from tests.support import SAMPLE, SPAMNB, UNSEEN, spamnb


def _numbered(name, number):
    header, _, body = (UNSEEN / name).read_bytes().partition(b"\n\n")
    return header + b"\n\n" + body + b"\n%d\n" % number


def spam(number=0):
    return _numbered("spam-prize.eml", number)


def ham(number=0):
    return _numbered("ham-meeting.eml", number)


def delivered_again(raw):
    return b"Received: by mail.example; Tue, 1 Jan 2036 00:00:00 +0000\n" + raw


def sample(label):
    return [path.read_bytes() for path in sorted((SAMPLE / label).iterdir())]


def json_lines(*arguments, **options):
    return list(map(json.loads, spamnb(*arguments, "--json", **options).stdout.splitlines()))


@contextmanager
def started(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with subprocess.Popen([SPAMNB, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(condition):
    """Gives up before `--watch` would look again by its timer."""
    deadline = time.monotonic() + 45
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
