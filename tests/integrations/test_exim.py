"""The exim recipe in a real Exim, which has no router and so can relay nowhere."""

import re
import shutil

import pytest

from tests.integrations.recipes import FORGED, SPAM, install, recipe, run, stamps
from tests.integrations.servers import LOOPBACK, give_to_nobody, running_unit
from tests.support import need

CONFIGURATION = """
.include {site}/exim4/exim4.conf.localmacros
primary_hostname = mail.example
spool_directory = {site}/spool
log_file_path = {site}/spool/%slog
keep_environment =
queue_only
acl_smtp_rcpt = accept
acl_smtp_data = data
begin acl
data:
.include CHECK_DATA_LOCAL_ACL_FILE
accept
"""


class Exim:
    def __init__(self, site, installed, model):
        self.command = need("exim4"), "-C", site / "exim.conf"
        self.site, self.socket = site, site / "run/spamnb.sock"
        printed = recipe("exim", "--model", model, "--socket", self.socket, program=installed)
        self.unit = install(printed, site)["spamnb.service"]
        (site / "exim.conf").write_text(CONFIGURATION.format(site=site))
        (site / "spool").mkdir()
        shutil.chown(site / "spool", "Debian-exim", "Debian-exim")

    def daemon(self):
        self.socket.parent.mkdir()
        give_to_nobody(self.socket.parent)
        return running_unit(self.unit, self.site / "log")

    def converse(self, raw, *mode):
        session = (
            b"HELO client.example\nMAIL FROM:<sender@example.com>\nRCPT TO:<user@example.com>\n"
            b"DATA\n" + raw + b".\nQUIT\n"
        )
        return run(*self.command, *mode, stdin=session.replace(b"\n", b"\r\n"))

    def queued(self, raw):
        [identifier] = re.findall(rb"250 OK id=(\S+)", self.converse(raw, "-bs").stdout)
        return run(*self.command, "-Mvc", identifier.decode()).stdout


@pytest.fixture
def exim(site, installed, site_model):
    return Exim(site, installed, site_model.rename(site / "the model"))


def test_the_acl_replaces_the_header(exim):
    with exim.daemon():
        spam, ham = exim.queued(SPAM), exim.queued(FORGED)
        trace = exim.converse(SPAM, "-bh", LOOPBACK).stderr
    assert re.match(rb"X-Spamnb: spam; log-odds=\+[\d.]+; probability=[\d.]+\nReceived:", spam)
    assert spam.endswith(SPAM.partition(b"\n\n")[2])
    assert stamps(ham) == [b"ham"]
    assert re.search(rb"check spam = nobody:true\n(.*\n)*.*X-Spamnb: spam;", trace)


def test_mail_is_accepted_without_a_header_when_the_daemon_is_down(exim):
    queued = exim.queued(FORGED)
    assert stamps(queued) == []
    assert queued.endswith(FORGED.partition(b"\n\n")[2])
