"""The mutt and notmuch recipes, through the real programs."""

import os

import pytest

from tests.integrations.recipes import AWKWARD, HAM, SPAM, link_to, make_maildir, recipe, run
from tests.support import SPAMNB, need, status, verdicts


@pytest.fixture
def print_recipe(tmp_path, model):
    program = link_to(SPAMNB, tmp_path, AWKWARD + "\\<enter>")
    (program.parent / "model").symlink_to(model)
    return lambda name: recipe(name, "--model", program.parent / "model", program=program)


@pytest.fixture
def env(tmp_path):
    return {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "TERM": "vt100", "LANG": "C.UTF-8"}


@pytest.mark.parametrize(
    ("key", "raw", "label"), [("S", HAM, "spam"), ("H", SPAM, "ham")], ids="SH"
)
def test_a_mutt_key_corrects_the_verdict(tmp_path, model, print_recipe, env, key, raw, label):
    mutt, inbox = need("mutt"), make_maildir(tmp_path / "Maildir")
    (inbox / "new/1").write_bytes(raw)
    settings = "set hostname=mail.example folder=~/Maildir pipe_decode nowait_key"
    (tmp_path / "muttrc").write_text(settings + print_recipe("mutt") + f"push {key}<exit>\n")
    # script gives mutt a terminal.
    run(
        need("script"),
        "-qec",
        f"{mutt} -n -F muttrc -f Maildir",
        "/dev/null",
        cwd=tmp_path,
        env=env,
    )
    assert verdicts(model, stdin=raw)[0]["verdict"] == label
    # Known already, so mutt passed the message as it is stored.
    again = run(SPAMNB, "learn", label, "--model", model, stdin=raw)
    assert b"1 already known" in again.stdout


def test_the_notmuch_hook_tags_spam_and_learns_from_tags(tmp_path, model, print_recipe, env):
    program, inbox = need("notmuch"), make_maildir(tmp_path / "Maildir")
    (inbox / "new/1").write_bytes(SPAM)
    ham = b'Message-ID: <a)"b*\\$x@example.com>\n' + HAM
    (inbox / "new/2").write_bytes(ham)
    (tmp_path / ".notmuch-config").write_text(
        f"[database]\npath={inbox}\n[user]\nprimary_email=user@example.com\n[search]\nexclude_tags=spam\n"
    )

    def notmuch(*arguments):
        return run(program, *arguments, env=env).stdout.decode().split()

    notmuch("new")
    hook = inbox / ".notmuch/hooks/post-new"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(print_recipe("notmuch"))
    hook.chmod(0o755)
    before = status(model)["messages"]

    notmuch("new")
    notmuch("new")
    assert notmuch("search", "--output=files", "tag:spam") == [f"{inbox}/new/1"]
    assert notmuch("search", "--output=files", "tag:inbox and tag:spamnb-ham") == [f"{inbox}/new/2"]
    assert status(model)["messages"] == before  # its own verdicts teach it nothing

    notmuch("tag", "-spam", "tag:spam")
    notmuch("tag", "+spam", "tag:inbox")
    notmuch("new")
    assert [verdicts(model, stdin=raw)[0]["verdict"] for raw in (SPAM, ham)] == ["ham", "spam"]
