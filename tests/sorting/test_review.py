"""`review`: the list, and the keys on a terminal."""

import os
import pty
import shutil
from contextlib import suppress
from datetime import datetime

import pytest

from tests.integrations.recipes import make_maildir, messages
from tests.sorting.dovecot import JUNK, LOGIN
from tests.sorting.mails import ham, json_lines, sample, spam, started
from tests.support import SAMPLE, mail, spamnb, status, verdicts

LONG_AGO = datetime(2020, 1, 1)


@pytest.fixture
def inbox(tmp_path):
    """Spam in the Inbox, ham in Junk, one of each where it belongs, and old spam."""
    inbox = make_maildir(tmp_path / "Maildir")
    junk = make_maildir(inbox / ".Junk")
    (inbox / "new/missed").write_bytes(spam(1))
    (inbox / "new/wanted").write_bytes(ham(1))
    (junk / "new/lost").write_bytes(ham(2))
    (junk / "new/caught").write_bytes(spam(2))
    (junk / "new/old").write_bytes(spam(3))
    os.utime(junk / "new/old", (LONG_AGO.timestamp(),) * 2)
    return inbox


def pressing(keys, *arguments):
    ours, theirs = pty.openpty()
    shown = b""
    with started("review", *arguments, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):  # how a terminal ends
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
                if keys and b"q: quit" in shown:
                    os.write(ours, keys)
                    keys = b""
        assert process.wait(60) == 0, shown
    os.close(ours)
    return shown


def test_the_most_doubtful_come_first(inbox, model):
    lines = json_lines("review", inbox, "--model", model)
    found = [(os.path.basename(line["source"]), line["kind"], line["label"]) for line in lines]
    assert set(found[:2]) == {("lost", "junked", "spam"), ("missed", "borderline", "ham")}
    assert found[2:] == [("caught", "junked", "spam")]
    printed = spamnb("review", inbox, "--model", model).stdout.decode().splitlines()
    for text, line in zip(printed, lines, strict=True):
        shown = line["date"], line["sender"], line["subject"], f"{line['log_odds']:+.2f}"
        assert all(part and part in text for part in shown)
    assert len(json_lines("review", inbox, "--days", 10_000, "--model", model)) == 4


def test_a_subject_cannot_command_the_terminal(inbox, model):
    (inbox / ".Junk/new/odd").write_bytes(mail(subject="=?utf-8?q?a=1B[2J=0Ab=E2=80=AE?="))
    printed = spamnb("review", inbox, "--model", model).stdout.decode()
    assert "[2J b" in printed
    assert all(line.isprintable() for line in printed.split("\n"))


def test_keys_learn_and_move(inbox, model):
    order = [line["label"] for line in json_lines("review", inbox, "--model", model)]
    keys = b"".join(b"h" if label == "spam" else b"s" for label in order[:2])
    assert b"Towards spam" in pressing(b"w" + keys + b"q", inbox, "--model", model)
    assert sorted(messages(inbox)) == [ham(1), ham(2)]
    assert sorted(messages(inbox / ".Junk")) == [spam(1), spam(2), spam(3)]
    assert status(model)["messages"] == {"ham": 25, "spam": 25}
    assert len(json_lines("review", inbox, "--model", model)) == 1


@pytest.mark.parametrize("server", ["everything", "no MOVE"], indirect=True)
def test_over_imap_old_mail_that_sort_just_moved_can_be_rescued(account, model):
    account.add("INBOX", spam(), date=LONG_AGO)
    arguments = account.url, *LOGIN, "--model", model
    spamnb("sort", *arguments)
    assert b"moved to the Inbox" in pressing(b"h", *arguments)
    assert (account.held("INBOX"), account.held(JUNK)) == ([(spam(), [])], [])
    assert verdicts(model, stdin=spam())[0]["verdict"] == "ham"
    assert json_lines("sort", *arguments) == []


def misfiled():
    """Enough mail for training to doubt a label: the first among the ham is spam."""
    hams, spams = (
        [raw + b"%d\n" % n for n in range(8) for raw in sample(c)] for c in ("ham", "spam")
    )
    return [spam(), *hams], spams


def test_set_aside_labels_of_a_corpus_are_listed_and_only_learned(tmp_path):
    corpus, model = shutil.copytree(SAMPLE, tmp_path / "corpus"), tmp_path / "new"
    for label, mails in zip(("ham", "spam"), misfiled(), strict=True):
        for number, raw in enumerate(mails):
            (corpus / label / f"{number}.eml").write_bytes(raw)
    spamnb("train", corpus, "--model", model)
    first, *_ = json_lines("review", corpus, "--model", model)
    assert (first["kind"], first["source"]) == ("set-aside", str(corpus / "ham/0.eml"))
    assert b"Learned as spam." in pressing(b"sq", corpus, "--model", model)
    assert (corpus / "ham/0.eml").exists()


def test_of_old_mail_on_a_server_only_what_was_set_aside_is_fetched(account, relay, tmp_path):
    hams, spams = misfiled()
    account.add("Archive", *hams, date=LONG_AGO)
    account.add(JUNK, *spams, date=LONG_AGO)
    arguments = relay.url, *LOGIN, "--model", tmp_path / "new"
    spamnb("train", *arguments)
    relay.commands.clear()
    lines = json_lines("review", *arguments)
    assert (lines[0]["kind"], lines[0]["source"]) == ("set-aside", f"{relay.url}/Archive:1")
    assert relay.fetched() == len(lines)
    pressing(b"sq", *arguments)
    assert spam() in account.messages(JUNK)
