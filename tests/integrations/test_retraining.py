"""The cron and systemd recipes."""

import re

import pytest

from tests.integrations.recipes import (
    HAM,
    SPAM,
    install,
    link_to,
    make_maildir,
    recipe,
    run,
)
from tests.support import SPAMNB, need, status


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


@pytest.mark.parametrize("name", ["systemd", "daemon"])
def test_systemd_accepts_the_units_and_reads_the_paths_back(tmp_path, name):
    analyze, program = need("systemd-analyze"), link_to(SPAMNB, tmp_path, "a b %h")
    printed = recipe(name, "--model", """/a b'c"d\\e $HOME %h""", program=program)
    units = install(printed, tmp_path).values()
    done = run(analyze, "verify", *units)
    assert b"spamnb" not in done.stdout + done.stderr
    dump = run(analyze, "verify", *units, env={"SYSTEMD_LOG_LEVEL": "debug"}).stdout.decode()
    # The dump is in the shell's quoting. systemd turns $$ into $ only when it runs the command.
    assert r'''--model "/a b'c\"d\\e \$\$HOME %h"''' in dump
