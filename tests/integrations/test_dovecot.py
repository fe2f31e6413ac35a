"""The dovecot recipe in a real Dovecot, and the getmail recipe fetching from it."""

import imaplib

import pytest

from tests.integrations.recipes import (
    FAULTS,
    FORGED,
    HAM,
    SPAM,
    break_program,
    install,
    link_to,
    make_maildir,
    messages,
    recipe,
    run,
    stamps,
    unstamped,
)
from tests.integrations.servers import (
    AS_NOBODY,
    LOOPBACK,
    NOBODY,
    free_port,
    give_to_nobody,
    running,
)
from tests.support import need, status, verdicts

CONFIGURATION = """
base_dir = {site}/run
state_dir = {site}/state
log_path = /dev/stderr
hostname = mail.example
postmaster_address = postmaster@mail.example
sendmail_path = /bin/false
protocols = imap
listen = {address}
ssl = no
mail_location = maildir:~/Maildir
passdb {{
  driver = static
  args = password=secret
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={site}/home
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
service anvil {{
  chroot =
}}
!include {site}/dovecot/conf.d/*.conf
"""


class Dovecot:
    def __init__(self, site):
        self.port, self.configuration = free_port(), site / "dovecot.conf"
        self.inbox = make_maildir(site / "home/Maildir")
        self.junk = self.inbox / ".Junk"
        give_to_nobody(site / "home")
        self.configuration.write_text(
            CONFIGURATION.format(
                site=site, address=LOOPBACK, port=self.port, uid=NOBODY.pw_uid, gid=NOBODY.pw_gid
            )
        )

    def deliver(self, raw):
        run("/usr/lib/dovecot/dovecot-lda", "-c", self.configuration, "-d", "user", stdin=raw)

    def move(self, source, target):
        with imaplib.IMAP4(LOOPBACK, self.port, timeout=30) as imap:
            imap.login("user", "secret")
            imap.create(target)
            assert imap.select(source) == ("OK", [b"1"])
            assert imap.uid("MOVE", "1:*", target)[0] == "OK"


@pytest.fixture
def dovecot(site, site_spamnb, site_model):
    program, sievec, server = need("dovecot"), need("sievec"), Dovecot(site)
    install(recipe("dovecot", "--model", site_model, program=site_spamnb), site)
    run(sievec, "-c", server.configuration, site / "dovecot/spamnb")
    log = site / "log"
    with running(
        [program, "-F", "-c", server.configuration], log, lambda: "starting up" in log.read_text()
    ):
        yield server


def test_sieve_files_spam_in_junk(dovecot):
    dovecot.deliver(SPAM)
    dovecot.deliver(FORGED)
    [spam], [ham] = messages(dovecot.junk), messages(dovecot.inbox)
    assert (stamps(spam), unstamped(spam)) == ([b"spam"], SPAM)
    assert (stamps(ham), unstamped(ham)) == ([b"ham"], HAM)


def test_mail_arrives_unchanged_when_spamnb_fails(dovecot, site_spamnb):
    for fault in reversed(FAULTS):
        break_program(site_spamnb, fault)
        dovecot.deliver(FORGED)
    assert messages(dovecot.inbox) == [FORGED] * len(FAULTS)


def test_moves_teach_the_model_except_to_trash(dovecot, site_model):
    before = status(site_model)["messages"]

    def learned():
        [verdict] = verdicts(site_model, stdin=HAM)
        label = verdict["verdict"]
        assert status(site_model)["messages"] == before | {label: before[label] + 1}
        return label

    dovecot.deliver(HAM)
    dovecot.move("INBOX", "Junk")
    assert learned() == "spam"
    dovecot.move("Junk", "Trash")
    assert learned() == "spam"
    dovecot.move("Trash", "Junk")
    dovecot.move("Junk", "INBOX")
    assert learned() == "ham"
    assert len(messages(dovecot.inbox)) == 1


def test_getmail_stamps_mail_or_leaves_it_on_the_server(dovecot, site, installed, site_model):
    getmail, program = need("getmail"), link_to(installed, site, """b c'd"e %h é""")
    model = site_model.rename(program.parent / "model")
    fetched = make_maildir(site / "getmail/Maildir")
    (site / "getmail/getmailrc").write_text(
        f"[retriever]\ntype = SimpleIMAPRetriever\nserver = {LOOPBACK}\nport = {dovecot.port}\n"
        "username = user\npassword = secret\n"
        f"[destination]\ntype = Maildir\npath = {fetched}/\n"
        "[options]\ndelete = true\n" + recipe("getmail", "--model", model, program=program)
    )
    command = getmail, "--getmaildir", give_to_nobody(fetched.parent)
    options = {"env": {"HOME": str(fetched.parent)}, "cwd": site, **AS_NOBODY}

    (dovecot.inbox / "new/1").write_bytes(SPAM)
    run(*command, **options)
    assert list(map(stamps, messages(fetched))) == [[b"spam"]]

    for number, fault in enumerate(reversed(FAULTS)):
        (dovecot.inbox / f"new/later{number}").write_bytes(HAM)
        break_program(program, fault)
        run(*command, code=None, **options)
        assert messages(dovecot.inbox) == [HAM] * (number + 1), fault
    assert len(messages(fetched)) == 1
