"""Generated mail, the stores that hold it, and a look at what a model has learned."""

import json
import os
import random
import subprocess
import time
from contextlib import contextmanager, suppress
from email.utils import formatdate

import psutil

from spamnb.features.keys import KEY_BYTES, token_key
from spamnb.mail.identity import digest
from tests.support import SPAMNB, mail, spamnb

DAY = 86_400
_NAMES = {}  # of the messages generated so far, by digest


def message(kind, number, extra="", **headers):
    """Ham and spam draw on two vocabularies that overlap. `note<kind><number>` is in no other."""
    chance = random.Random(f"{kind}{number}")
    words = [
        chance.choice([kind, "any"]) + "".join(chance.choices("abcdefgh", k=2)) for _ in range(40)
    ]
    fields = {"Message_ID": f"<{kind}{number}@example.com>"} | headers
    raw = mail(f"{' '.join(words)} note{kind}{number} {extra}", " ".join(words[:3]), **fields)
    _NAMES[digest(raw).hex()] = f"{kind}{number}"
    return raw


def messages(kind, count, start=0):
    return [message(kind, number) for number in range(start, start + count)]


def stamped(raw, verdict):
    return f"X-Spamnb: {verdict}; log-odds=+0.00; probability=0.5000\n".encode() + raw


def mbox(raws, days_ago=0):
    date = time.asctime(time.gmtime(time.time() - days_ago * DAY)).encode()
    quoted = (raw.replace(b"\nFrom ", b"\n>From ") for raw in raws)
    return b"".join(b"From sender@example.com %s\n%s\n" % (date, raw) for raw in quoted)


def write(path, data, days_ago=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    if days_ago:
        age(path, days_ago)
    return path


def age(path, days):
    then = path.stat().st_mtime - days * DAY
    os.utime(path, (then, then))


def write_corpus(folder, count, start=0):
    """`count` messages of each class, a file each."""
    for kind in ("ham", "spam"):
        for number in range(start, start + count):
            write(folder / kind / f"{number}.eml", message(kind, number))
    return folder


class Maildir:
    """With an Inbox, a Junk folder and an Archive. Its mail has been read."""

    def __init__(self, path):
        self.path = path
        self.folders = {"inbox": path, "junk": path / ".Junk", "archive": path / ".Archive"}
        for folder in self.folders.values():
            for part in ("cur", "new", "tmp"):
                (folder / part).mkdir(parents=True)

    def put(self, folder, name, raw, days_ago=0):
        return write(self.folders[folder] / "cur" / f"{name}:2,S", raw, days_ago)

    def move(self, file, folder):
        return file.rename(self.folders[folder] / "cur" / file.name)


def train(model, *arguments, **options):
    return spamnb("train", "--model", model, *arguments, **options)


def learn(model, label, raw, *arguments, **options):
    return spamnb("learn", label, "--model", model, *arguments, stdin=raw, **options)


def exported(model):
    return [json.loads(line) for line in spamnb("export", "--model", model).stdout.splitlines()]


def labels(model):
    """The label of each generated message that the model holds, by `<kind><number>`."""
    return {
        _NAMES[record["digest"]]: record.get("label")
        for record in exported(model)[1:]
        if record["digest"] in _NAMES and "keys" in record
    }


def holds_key(model, word):
    """Whether the word's key is anywhere in the model's files."""
    return token_key(word).to_bytes(KEY_BYTES, "little") in b"".join(contents(model).values())


def relayed(raw, when):
    """As one delivery of the message, which a later one differs from."""
    hop = f"Received: from relay.example ([192.0.2.7]) by mx.example; {formatdate(when)}\n"
    return hop.encode() + raw


def tables(model):
    return (model / "tables").read_bytes()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@contextmanager
def started(*arguments, program=SPAMNB, **options):
    """A process that is gone when the block ends."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([program, *map(str, arguments)], **streams | options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True
