"""The listing, --skip and piped mailboxes, through the real commands."""

import os
import re

import pytest

from spamnb.stores.piped import is_mbox
from tests.stores.accounts import build, entry, maildirs
from tests.support import spamnb

ACCOUNT = {".": "a", ".Junk": "j", ".Receipts": "b", ".Trash": "x", ".Sent": "s"}


def train(model, *arguments):
    return spamnb("train", "--model", model, *arguments).stdout.decode()


def listing(output, root):
    rows = re.findall(r"(?m)^(\w+|left out) +(\d+)  (.+)  \(.+\)$", output)
    return [(os.path.relpath(path, root), label, int(count)) for label, count, path in rows]


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_every_folder_is_listed_once_with_its_count(tmp_path, options):
    lists = {f".Lists.{number}": str(number) for number in range(30)}
    root = build(maildirs(tmp_path / "mail", ACCOUNT | lists), {".Trash/new/2": "y"})
    expected = [(".", "ham", 1), (".Junk", "spam", 1), (".Receipts", "ham", 1)]
    expected += [(".Sent", "sent", 1), (".Trash", "left out", 2)]
    expected += [(name, "ham", 1) for name in lists]
    output = train(tmp_path / "model", root, "--ham", root / ".Receipts", *options)
    assert sorted(listing(output, root)) == sorted(expected)


def test_skip_is_kept_with_the_model(tmp_path):
    root, model = maildirs(tmp_path / "mail", ACCOUNT), tmp_path / "model"
    train(model, root, "--skip", "Receipts")
    output = train(model, root)
    assert (".Receipts", "left out", 1) in listing(output, root)
    assert "holds 1 ham, 1 spam" in output
    assert "holds 2 ham, 1 spam" in train(model, root, "--skip", "off")


def test_a_false_positive_moved_to_an_own_folder_becomes_ham(tmp_path):
    root, model = maildirs(tmp_path / "mail", ACCOUNT), tmp_path / "model"
    build(root, {".Junk/cur/2:2,S": "receipt"})
    assert "holds 2 ham, 2 spam" in train(model, root)
    (root / ".Junk/cur/2:2,S").rename(root / ".Receipts/cur/2:2,S")
    assert "holds 3 ham, 1 spam" in train(model, root)


@pytest.mark.parametrize(
    "arguments", [["{}"], ["--ham", "{}"], ["--ham", "{}/storage"], ["--spam", "{}/storage/m.1"]]
)
def test_dbox_is_refused(tmp_path, arguments):
    message = b"\x01\x02N          0000000000000020\nFrom: a\nTo: b\nSubject: c\n\nhi\n\n\x01\x03\n"
    files = {"storage/m.1": b"2 M1e C65a0b1c2\n" + message * 5}
    root = build(tmp_path / "mail", files | {"mailboxes/INBOX/dbox-Mails/dovecot.index": b""})
    given = [argument.format(root) for argument in arguments]
    done = spamnb("train", "--model", tmp_path / "model", *given, code=os.EX_DATAERR)
    assert b"doveadm backup" in done.stderr


def test_a_piped_mbox_is_learned_and_forgotten_whole(model):
    data = b"".join(entry(f"word{number}") for number in range(40))
    assert b"Learned 40 " in spamnb("learn", "spam", "--model", model, stdin=data).stdout
    assert b"Forgot 40 " in spamnb("forget", "--model", model, stdin=data).stdout


@pytest.mark.parametrize(
    "message",
    [
        entry("From the desk of\nRe: your prize\n\nFrom here on"),
        entry("From 1a2b Mon Sep 17 00:00:00 2001\nFrom: a patch's author"),
        entry(f"--b\n\n{entry('a').decode()}--b--", "Content-Type: multipart/mixed; boundary=b"),
    ],
    ids=["prose", "patch", "attached mbox"],
)
def test_one_message_with_an_unquoted_body_is_one(model, message):
    assert b"Learned 1 " in spamnb("learn", "spam", "--model", model, stdin=message).stdout
    assert is_mbox(message + entry("second"))


def test_what_procmail_pipes_is_one_message(monkeypatch):
    monkeypatch.setenv("PROCMAIL_VERSION", "3.22")
    assert not is_mbox(entry("see below") + entry("pasted"))
