"""The procmail and maildrop recipes, through the real programs."""

import gzip
import mailbox
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.integrations.recipes import (
    FAULTS,
    FORGED,
    HAM,
    SPAM,
    break_program,
    make_maildir,
    messages,
    released_recipe,
    run,
    stamps,
    unstamped,
)
from tests.support import spamnb, status

ENVELOPE = b"From sender@example.com Mon Jan  5 10:00:00 2026\n"


def test_spam_goes_to_a_new_junk_folder_that_train_reads(agent, tmp_path):
    agent.configure()
    assert agent.deliver(SPAM).stderr == agent.deliver(HAM).stderr == b""
    [spam], [ham] = messages(agent.junk), messages(agent.default)
    assert (stamps(spam), unstamped(spam)) == ([b"spam"], SPAM)
    assert (stamps(ham), unstamped(ham).rstrip()) == ([b"ham"], HAM.rstrip())
    assert os.stat(agent.junk.parent).st_mode & 0o077 == 0
    spamnb("train", agent.junk.parent, "--wait-days", 0, "--model", tmp_path / "new")
    assert status(tmp_path / "new")["messages"]["spam"] == 1


def test_a_junk_folder_of_another_name_is_used(agent):
    existing = make_maildir(make_maildir(agent.home / "Mail") / ".Spam")
    agent.configure("--maildir", "~/Mail")
    agent.deliver(SPAM)
    assert len(messages(existing)) == 1


def test_later_rules_see_ham_only(agent, tmp_path):
    later = make_maildir(tmp_path / "later")
    agent.configure(after=agent.rule(later))
    agent.deliver(SPAM)
    agent.deliver(FORGED)
    assert list(map(stamps, messages(later))) == [[b"ham"]]


def test_an_account_without_a_shell_is_filtered(agent):
    agent.configure(before='\nSHELL="/bin/false"\n')
    agent.deliver(SPAM)
    assert len(messages(agent.junk)) == 1


def test_large_spam_with_an_envelope_line_arrives_whole(agent):
    large = SPAM + SPAM.partition(b"\n\n")[2] * 1000
    agent.configure()
    agent.deliver(ENVELOPE + large)
    [delivered] = messages(agent.junk)
    assert unstamped(delivered).endswith(large)
    assert messages(agent.default) == []


@pytest.mark.parametrize("fault", FAULTS)
def test_mail_arrives_unchanged_when_spamnb_fails(agent, fault):
    agent.configure()
    break_program(agent.spamnb, fault)
    agent.deliver(FORGED)
    assert [raw.rstrip() for raw in messages(agent.default)] == [FORGED.rstrip()]


def test_mail_arrives_without_a_model(agent):
    agent.model.unlink()
    agent.configure()
    agent.deliver(SPAM)
    assert list(map(stamps, messages(agent.default))) == [[b"unsure"]]


def test_spam_arrives_when_junk_cannot_be_made(agent):
    agent.configure()
    agent.junk.parent.write_text("in the way")
    agent.deliver(SPAM)
    assert list(map(stamps, messages(agent.default))) == [[b"spam"]]


def make_mboxes(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / name).write_bytes(b"")
    return folder


def in_mbox(path):
    box = mailbox.mbox(path, create=False)
    found = [box.get_bytes(key) for key in box.iterkeys()]
    box.close()
    return found


@pytest.mark.parametrize(
    ("present", "junk"),
    [
        (["inbox", "Junk"], "Junk"),
        (["Sent", "Courrier indésirable"], "Courrier indésirable"),
        (["inbox", "Receipts"], "Junk"),
    ],
)
def test_a_folder_of_mbox_files_stays_one_that_train_reads(agent, tmp_path, present, junk):
    mail = make_mboxes(agent.home / "mail", *present)
    agent.configure("--maildir", mail)
    assert agent.deliver(SPAM).stderr == b""
    envelope = ENVELOPE if agent.name == "procmail" else b""  # maildrop writes its own
    agent.deliver(envelope + b"X-Number: 2\n" + SPAM + b"More\n")
    assert {path.name for path in mail.iterdir()} == {*present, junk}
    first, second = map(unstamped, in_mbox(mail / junk))
    assert (first, second) == (SPAM, b"X-Number: 2\n" + SPAM + b"More\n")
    spamnb("train", mail, "--wait-days", 0, "--model", tmp_path / "new")
    assert status(tmp_path / "new")["messages"]["spam"] == 2


def test_mbox_files_that_the_released_recipe_hid_are_pointed_out(agent):
    mail = make_mboxes(agent.home / "mail")
    (mail / "inbox").write_bytes(ENVELOPE + HAM)
    paths = {"spamnb": agent.spamnb, "model": agent.model, "maildir": mail, "junk": mail / ".Junk"}
    agent.rc.write_text(f'DEFAULT="{agent.default}/"' + released_recipe(agent.name, **paths))
    agent.rc.chmod(0o600)
    agent.deliver(SPAM)
    assert b"rmdir" in agent.recipe("--maildir", mail, code=os.EX_USAGE).stderr
    run("rmdir", "cur", "new", "tmp", cwd=mail)
    agent.configure("--maildir", mail)
    agent.deliver(SPAM)
    assert len(in_mbox(mail / "Junk")) == 1


def test_a_sender_cannot_start_a_second_message_in_the_mbox(agent):
    mail = make_mboxes(agent.home / "mail", "inbox", "Junk")
    agent.configure("--maildir", mail)
    agent.deliver(
        ENVELOPE + b"Content-Length: 900\n" + SPAM + b"\n" + ENVELOPE + b"Subject: 2\n\nx\n"
    )
    assert len(in_mbox(mail / "Junk")) == 1


def test_delivery_waits_for_a_mail_program_that_holds_the_mbox(agent):
    mail = make_mboxes(agent.home / "mail", "inbox", "Junk", "Junk.lock")
    agent.configure("--maildir", mail, before="\nLOCKSLEEP=1\nLOCKREFRESH=1\n")
    with ThreadPoolExecutor() as pool:
        delivery = pool.submit(agent.deliver, SPAM)
        with pytest.raises(TimeoutError):
            delivery.result(2)
        assert in_mbox(mail / "Junk") == []
        (mail / "Junk.lock").unlink()
        delivery.result()
    assert len(in_mbox(mail / "Junk")) == 1


def test_a_compressed_mbox_is_not_appended_to(agent):
    mail = make_mboxes(agent.home / "mail", "inbox")
    (mail / "spam.gz").write_bytes(packed := gzip.compress(ENVELOPE + SPAM))
    agent.configure("--maildir", mail)
    agent.deliver(SPAM)
    assert (mail / "spam.gz").read_bytes() == packed
    assert len(in_mbox(mail / "Junk")) == 1


@pytest.mark.parametrize("present", [["INBOX"], ["INBOX", "Junk"]])
def test_a_folder_of_maildirs_does_not_become_a_maildir(agent, present):
    mail = agent.home / "Mail"
    for name in present:
        make_maildir(mail / name)
    agent.configure("--maildir", mail)
    agent.deliver(SPAM)
    assert {path.name for path in mail.iterdir()} == {"INBOX", "Junk"}
    assert len(messages(mail / "Junk")) == 1


def test_mh_folders_stay_so_or_are_refused(agent):
    (agent.home / "Mail/inbox").mkdir(parents=True)
    (agent.home / "Mail/inbox/1").write_bytes(HAM)
    if agent.name == "maildrop":
        assert b"cannot deliver" in agent.recipe("--maildir", "~/Mail", code=os.EX_USAGE).stderr
    else:
        agent.configure("--maildir", "~/Mail")
        agent.deliver(SPAM)
        assert unstamped((agent.home / "Mail/Junk/1").read_bytes()) == SPAM
