"""Reaching an account: the URL, TLS and the secret."""

import os
import pty
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.errors import UsageError
from spamnb.stores.imap.url import Url, parse_url
from tests.integrations.servers import LOOPBACK
from tests.sorting.dovecot import LOGIN, PASSWORD, dovecot
from tests.sorting.mails import spam, started
from tests.sorting.relay import relayed
from tests.support import spamnb


@pytest.fixture
def refusal(sample_model):
    def one_line(url, *login, code=os.EX_UNAVAILABLE):
        done = spamnb("classify", "--model", sample_model, url, *login, code=code)
        [line] = done.stderr.decode().splitlines()
        assert "; " in line
        return line

    return one_line


def test_a_user_name_may_hold_an_at_sign():
    wanted = Url("imaps", "me@example.com", "mail.example", 993, "")
    assert parse_url("imaps://me@example.com@mail.example") == wanted
    assert parse_url("IMAPS://me%40example.com@Mail.Example:993/") == wanted
    assert parse_url("imap://me@[::1]:1143/A%3F/b") == Url("imap", "me", "[::1]", 1143, "A?/b")


@given(st.text(min_size=1).filter(str.isprintable), st.text().filter(str.isprintable))
def test_a_printed_url_names_the_same_folder(user, folder):
    url = Url("imaps", user, "mail.example", 993, folder.rstrip("/"))
    assert parse_url(url.of_folder(url.folder)) == url


@pytest.mark.parametrize(
    "url",
    [
        "imaps://me:hunter2@mail.example",
        "imaps://me@example.com:hunter2@mail.example",
        "imaps://me:hunter2/x@mail.example",
        "imaps://me@mail.example?password=hunter2",
        "imaps://me@mail.example/INBOX?password=hunter2",
        "imaps://me@mail.example:99999",
        "imaps://me%0D%0Ahunter2@mail.example",
        "imaps://mail.example",
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(UsageError) as error:
        parse_url(url)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("command", ["train", "evaluate", "classify", "review", "sort"])
def test_no_command_takes_a_password_in_the_url(command, account, model):
    url = account.url.replace("@localhost", ":hunter2@localhost")
    with_model = [] if command == "evaluate" else ["--model", model]
    done = spamnb(command, url, *with_model, code=os.EX_USAGE)
    assert b"--password-command" in done.stderr
    assert b"hunter2" not in done.stderr + done.stdout


def test_a_wrong_password(account, refusal):
    line = refusal(account.url, "--password-command", "echo hunter2", code=os.EX_NOPERM)
    assert "check the user name and the password" in line
    assert "hunter2" not in line


def test_a_certificate_of_an_unknown_issuer(account, relay, refusal, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "SSL_CERT_FILE" in refusal(relay.url, *LOGIN)
    assert relay.commands == []
    plain = f"imap://{account.user}@localhost:{account.server.plain_port}"
    assert "SSL_CERT_FILE" in refusal(plain, *LOGIN)


def test_a_certificate_for_another_name(account, refusal):
    assert "certificate" in refusal(account.url.replace("localhost", LOOPBACK), *LOGIN)


def test_an_unreachable_host(refusal):
    with socket.socket() as reserved:
        reserved.bind((LOOPBACK, 0))
        url = f"imaps://me@{LOOPBACK}:{reserved.getsockname()[1]}"
        assert "cannot connect" in refusal(url, *LOGIN)


def test_imap_needs_starttls(account, sample_model, refusal, tmp_path):
    account.add("INBOX", spam())
    url = f"imap://{account.user}@localhost:{account.server.plain_port}"
    assert spamnb("classify", "--model", sample_model, url, *LOGIN).stdout.startswith(b"spam")
    with dovecot(tls=False) as server:
        url, asked = f"imap://me@localhost:{server.plain_port}", tmp_path / "asked"
        assert "no password was sent" in refusal(url, "--password-command", f"touch {asked}")
        assert not asked.exists()


def test_a_token_goes_by_xoauth2(account, relay, sample_model):
    account.add("INBOX", spam())
    spamnb("classify", "--model", sample_model, relay.url, "--token-command", f"echo {PASSWORD}")
    assert "AUTHENTICATE XOAUTH2" in relay.commands


def test_only_the_first_line_of_the_command_is_the_password(account, sample_model, refusal):
    account.add("INBOX", spam())
    command = f"echo {PASSWORD}; echo 'login: me'"
    spamnb("classify", "--model", sample_model, account.url, "--password-command", command)
    assert "status 3" in refusal(account.url, "--password-command", "exit 3")
    assert "--password-command" in refusal(account.url, code=os.EX_USAGE)


def test_one_command_does_not_serve_two_accounts(account, sample_model):
    with relayed(account.server.new_account()) as other:
        spamnb(
            "classify", "--model", sample_model, account.url, other.url, *LOGIN, code=os.EX_USAGE
        )
        assert other.commands == ["CAPABILITY"]


def test_the_prompt_does_not_echo(account, sample_model):
    account.add("INBOX", spam())
    ours, theirs = pty.openpty()
    arguments = "classify", "--model", sample_model, account.url
    with started(*arguments, stdin=theirs, stderr=theirs, start_new_session=True) as process:
        assert b"Password for" in os.read(ours, 1000)
        os.write(ours, f"{PASSWORD}\n".encode())
        assert process.communicate(timeout=60)[0].startswith(b"spam")
    assert os.read(ours, 1000).strip() == b""
    os.close(ours)
    os.close(theirs)
