import os

import pytest

from tests.integrations.recipes import link_to, run
from tests.support import SAMPLE, SPAMNB, spamnb


@pytest.mark.parametrize(
    "arguments",
    [
        ("procmail", "--maildir", "/a\nb"),
        ("cron", "/", "--model", "/a\\b"),
        ("getmail", "--model", "/a$b"),
        ("getmail", "--model", "/%(sender)"),
        ("exim", "--socket", "/a:b"),
        ("postfix", "--user", "a b"),
        ("procmail", "--maildir", __file__),
        ("procmail", "/"),
        ("procmail", "--sort"),
        ("cron", "/", "--install"),
        ("cron", "--spam", "-"),
        ("cron", "imaps://me@mail.example"),
        ("cron", "imaps://me:secret@mail.example", "--password-command", "true"),
        ("cron", "imaps://me@mail.example", "--password-command", "a", "--token-command", "b"),
        ("cron", "--sort", "--spam", "/"),
        ("cron", "--sort", SAMPLE),
        ("dovecot", "--mail-user", "vmail"),
        ("postfix", "--per-user"),
        ("sendmail",),
        (),
    ],
)
def test_what_would_not_work_is_refused_in_one_line(arguments):
    done = spamnb("recipe", *arguments, code=os.EX_USAGE)
    assert (done.stdout, done.stderr.count(b"\n")) == (b"", 1)


def test_systemd_cannot_run_a_program_with_a_quote_in_its_path(tmp_path):
    done = run(link_to(SPAMNB, tmp_path, "it's"), "recipe", "systemd", "/", code=os.EX_USAGE)
    assert b"symbolic link" in done.stderr


def test_a_server_account_that_does_not_own_the_model_is_pointed_out(sample_model):
    done = spamnb("recipe", "postfix", "--model", sample_model, "--user", "filter")
    assert b"User=filter\n" in done.stdout
    assert b"who has no model" in done.stderr
