"""The cron and systemd recipes."""

import os
import re
import shlex
import shutil

import pytest

from tests.integrations.recipes import (
    HAM,
    SPAM,
    install,
    link_to,
    make_maildir,
    messages,
    recipe,
    run,
)
from tests.support import SAMPLE, SPAMNB, need, spamnb, status


@pytest.mark.parametrize("percent", [r"\%", "%"], ids=["as printed", "as cron passes it"])
def test_the_cron_line_retrains_silently(tmp_path, model, percent):
    program = link_to(SPAMNB, tmp_path)
    model = model.rename(program.parent / "model")
    maildir = make_maildir(program.parent / "Maildir")
    (maildir / "cur/1:2,S").write_bytes(HAM)
    (make_maildir(maildir / ".Junk") / "new/2").write_bytes(SPAM)
    before = status(model)["messages"]

    printed = recipe(
        "cron", "--model", "model", "--maildir", "Maildir", program="./spamnb", cwd=program.parent
    )
    [line] = [line for line in printed.splitlines() if not line.startswith("#")]
    assert not re.search(r"(?<!\\)%", line)  # cron would end the command there
    done = run("/bin/sh", "-c", line.split(None, 5)[5].replace(r"\%", percent), env={}, cwd="/")

    assert done.stdout + done.stderr == b""
    assert status(model)["messages"] == {label: count + 1 for label, count in before.items()}


@pytest.mark.parametrize("name", ["systemd", "daemon", "postfix", "dovecot"])
def test_systemd_accepts_the_units_and_reads_the_paths_back(tmp_path, name):
    analyze, program = need("systemd-analyze"), link_to(SPAMNB, tmp_path, "a b %h")
    more = {"systemd": [make_maildir(tmp_path / "Maildir"), "--sort"], "dovecot": ["--per-user"]}
    printed = recipe(
        name, *more.get(name, []), "--model", """/a b'c"d\\e $HOME %h""", program=program
    )
    files = install(printed, tmp_path).values()
    units = [path for path in files if path.suffix in (".service", ".timer")]
    done = run(analyze, "verify", *units)
    assert b"spamnb" not in done.stdout + done.stderr
    dump = run(analyze, "verify", *units, env={"SYSTEMD_LOG_LEVEL": "debug"}).stdout.decode()
    # The dump is in the shell's quoting. systemd turns $$ into $ only when it runs the command.
    assert r'''--model "/a b'c\"d\\e \$\$HOME %h"''' in dump


def commands(printed):
    """The recipe's commands as lists of words, for cron or for systemd."""
    found = re.findall(r"(?m)^(?:ExecStart=|\S+ \S+ \* \* \* )(.*)", printed)
    return list(map(shlex.split, found))


@pytest.mark.parametrize("name", ["cron", "systemd"])
def test_mail_is_named_as_for_train(tmp_path, name):
    shutil.copytree(SAMPLE / "spam", tmp_path / "bad mail")
    shutil.copytree(SAMPLE / "ham", tmp_path / "good")
    (make_maildir(tmp_path / "Maildir/.Lists") / "cur/1:2,S").write_bytes(HAM)
    (make_maildir(tmp_path / "Maildir/.Junk") / "cur/2:2,S").write_bytes(SPAM)
    make_maildir(tmp_path / "Maildir")
    arguments = "Maildir", "--spam", "bad mail", "--ham", "good", "--skip", "Lists"
    spamnb("train", *arguments, "--model", "by-hand", cwd=tmp_path)
    [command] = commands(recipe(name, *arguments, "--model", "scheduled", cwd=tmp_path))
    run(*command, env={}, cwd="/")
    assert status(tmp_path / "scheduled")["messages"] == status(tmp_path / "by-hand")["messages"]


@pytest.mark.parametrize("name", ["cron", "systemd"])
@pytest.mark.parametrize("given", [[], ["gone"], ["--maildir", "gone"], [".", "--ham", "gone"]])
def test_a_path_that_does_not_exist_is_refused(tmp_path, name, given):
    options = {"cwd": tmp_path, "env": {"HOME": str(tmp_path)}, "code": os.EX_NOINPUT}
    done = spamnb("recipe", name, *given, **options)
    assert (done.stdout, done.stderr.count(b"\n")) == (b"", 1)
    assert b"does not exist" in done.stderr


def test_the_cron_lines_sort_a_maildir_silently(tmp_path, model):
    inbox, junk = make_maildir(tmp_path / "Maildir"), make_maildir(tmp_path / "Maildir/.Junk")
    (inbox / "new/1").write_bytes(SPAM)
    (inbox / "new/2").write_bytes(HAM)
    for command in commands(recipe("cron", inbox, "--sort", "--model", model)):
        done = run(*command, env={}, cwd="/")
        assert done.stdout + done.stderr == b""
    assert (messages(inbox), messages(junk)) == ([HAM], [SPAM])


@pytest.mark.parametrize("name", ["cron", "systemd"])
@pytest.mark.parametrize("option", ["--password-command", "--token-command"])
def test_both_commands_get_the_account_and_its_secret(name, option):
    account = ["imaps://me@example.com@mail.example"]
    train, sort = commands(recipe(name, *account, option, "pass 'my mail'", "--sort"))
    assert (train[1], sort[1]) == ("train", "sort")
    assert train[-3:] == sort[-3:] == [option, "pass 'my mail'", *account]
