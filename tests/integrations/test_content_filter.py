"""The postfix recipe in a real Postfix, which has no SMTP client and so can relay nowhere."""

import shutil
import smtplib

import pytest

from tests.integrations.recipes import (
    FAULTS,
    FORGED,
    SPAM,
    break_program,
    install,
    make_maildir,
    messages,
    recipe,
    run,
    stamps,
    wait_for,
)
from tests.integrations.servers import LOOPBACK, NOBODY, free_port, give_to_nobody, running
from tests.support import need

MAIN = """
compatibility_level = 3.6
queue_directory = {site}/queue
data_directory = {site}/data
command_directory = {site}/bin
maillog_file = {site}/log
maillog_file_prefixes = {site}
myhostname = mail.example
mydestination =
inet_interfaces = {address}
inet_protocols = ipv4
smtpd_peername_lookup = no
default_transport = error
alias_maps =
virtual_mailbox_domains = example.com
virtual_mailbox_base = {site}/home
virtual_mailbox_maps = static:Maildir/
virtual_uid_maps = static:{uid}
virtual_gid_maps = static:{gid}
"""
MASTER = """
{port} inet n - n - - smtpd
pickup unix n - n 1 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n - 0 flush
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
error unix - - n - - error
retry unix - - n - - error
virtual unix - n n - - virtual
postlog unix-dgram n - n - 1 postlogd
"""
QUEUES = (
    "pid public private maildrop incoming active deferred defer bounce hold corrupt flush trace"
)


@pytest.fixture
def send(site, site_spamnb, site_model):
    postconf, port, folder = need("postconf"), free_port(), site / "postfix"
    folder.mkdir()
    (folder / "main.cf").write_text(
        MAIN.format(site=site, address=LOOPBACK, uid=NOBODY.pw_uid, gid=NOBODY.pw_gid)
    )
    (folder / "master.cf").write_text(MASTER.format(port=port))
    install(recipe("postfix", "--model", site_model, program=site_spamnb), site)
    run(postconf, "-c", folder, "-P", f"{port}/inet/content_filter=spamnb:")

    for name in ("data", *(f"queue/{queue}" for queue in QUEUES.split())):
        (site / name).mkdir(parents=True)
        shutil.chown(site / name, "postfix")
    make_maildir(site / "home/Maildir")
    give_to_nobody(site / "home")
    # The system's postdrop is set-group-ID and so serves only the system's queue.
    (site / "bin").mkdir()
    run("install", need("postdrop"), site / "bin")
    give_to_nobody(site / "queue/maildrop")
    run("chown", "postfix", site / "queue/maildrop")
    (site / "queue/maildrop").chmod(0o730)

    def send(raw, sender="sender@example.com"):
        with smtplib.SMTP(LOOPBACK, port, "client.example", timeout=30) as smtp:
            smtp.sendmail(sender, "user@example.com", raw.replace(b"\n", b"\r\n"))

    master = (
        run(postconf, "-c", folder, "-h", "daemon_directory").stdout.decode().strip() + "/master"
    )
    log = site / "log"
    with running([master, "-d", "-c", folder], log, lambda: "daemon started" in log.read_text()):
        yield send


def test_mail_is_stamped_once_and_keeps_its_envelope(send, site):
    inbox = site / "home/Maildir"
    send(SPAM + b".\nafter a lone dot\n", sender="")
    send(FORGED)
    wait_for(lambda: len(messages(inbox)) == 2, site / "log")
    ham, spam = sorted(messages(inbox), key=stamps)
    assert (stamps(ham), stamps(spam)) == ([b"ham"], [b"spam"])
    assert ham.startswith(b"Return-Path: <sender@example.com>\n")
    assert spam.startswith(b"Return-Path: <>\n")
    assert spam.endswith(SPAM.partition(b"\n\n")[2] + b".\nafter a lone dot\n")


@pytest.mark.parametrize("fault", FAULTS)
def test_mail_stays_in_the_queue_when_spamnb_fails(send, site, site_spamnb, fault):
    break_program(site_spamnb, fault)
    send(SPAM)
    [queued] = wait_for(lambda: list(site.glob("queue/deferred/*/*")), site / "log")
    assert SPAM.splitlines()[-1] in queued.read_bytes()
    assert messages(site / "home/Maildir") == []
