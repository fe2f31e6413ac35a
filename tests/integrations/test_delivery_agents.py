"""The procmail and maildrop recipes, through the real programs."""

import os

import pytest

from tests.integrations.recipes import (
    AWKWARD,
    FAULTS,
    FORGED,
    HAM,
    SPAM,
    break_program,
    link_to,
    make_maildir,
    messages,
    recipe,
    run,
    stamps,
    unstamped,
)
from tests.support import SPAMNB, need, spamnb, status


class Agent:
    def __init__(self, name, folder, model):
        self.name, self.program, self.rc = name, need(name), folder / "rc"
        self.spamnb = link_to(SPAMNB, folder, AWKWARD + "\\")
        self.home = self.spamnb.parent
        self.junk = self.home / "Maildir" / ".Junk"
        self.default = make_maildir(folder / "default")
        self.model = self.home / ".local/share/spamnb"
        self.model.parent.mkdir(parents=True)
        self.model.symlink_to(model)

    def configure(self, *options, before="", after=""):
        printed = recipe(self.name, *options, program=self.spamnb, env={"HOME": str(self.home)})
        # The agents' own default is the real mailbox of whoever runs the tests.
        self.rc.write_text(f'DEFAULT="{self.default}/"{before}{printed}{after}')
        self.rc.chmod(0o600)

    def deliver(self, raw):
        flags = ["-m"] if self.name == "procmail" else []
        return run(self.program, *flags, self.rc, stdin=raw, env={}, cwd=self.rc.parent)


@pytest.fixture(params=["procmail", "maildrop"])
def agent(request, tmp_path, sample_model):
    return Agent(request.param, tmp_path, sample_model)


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
    agent.configure(after=f":0\n{later}/\n" if agent.name == "procmail" else f'to "{later}/"\n')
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
    agent.deliver(b"From sender@example.com Mon Jan  5 10:00:00 2026\n" + large)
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
    agent.junk.parent.write_text("in the way")
    agent.configure()
    agent.deliver(SPAM)
    assert list(map(stamps, messages(agent.default))) == [[b"spam"]]
