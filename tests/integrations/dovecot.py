"""A real Dovecot, 2.3 or 2.4, with IMAP on loopback and LMTP on a Unix socket."""

import imaplib
import os
import smtplib
from contextlib import contextmanager
from pathlib import Path

from imapclient import imap_utf7

from tests.integrations.recipes import install, make_maildir, recipe, run
from tests.integrations.servers import (
    LOOPBACK,
    NOBODY,
    free_port,
    give_to_nobody,
    lacking,
    running,
)
from tests.support import need

DEBIAN_13 = Path("/opt/spamnb-debian-13")  # made by .ci/install-packages
_BY_VERSION = {
    "2.3": """
mail_location = maildir:~/Maildir
passdb {{
  driver = static
  args = password=secret
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={site}/home/%u
}}
""",
    "2.4": """dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
mail_driver = maildir
mail_path = ~/Maildir
passdb static {{
  password = secret
}}
userdb static {{
  fields {{
    uid = {uid}
    gid = {gid}
    home = {site}/home/%{{user}}
  }}
}}
""",
}
_SHARED = """
base_dir = {site}/run
state_dir = {site}/state
log_path = /dev/stderr
hostname = mail.example
postmaster_address = postmaster@mail.example
sendmail_path = /bin/false
protocols = imap lmtp
listen = {address}
ssl = no
mail_fsync = never
namespace inbox {{
  inbox = yes
}}
service imap-login {{
  chroot =
  inet_listener imaps {{
    port = 0
  }}
  inet_listener imap {{
    port = {port}
  }}
}}
service anvil {{
  chroot =
}}
"""
# The mounts last only as long as the command, and only it sees them.
_IN_DEBIAN_13 = """set -e
root=$1 python=$2 library=$3; shift 3
mkdir -p "$root$library" "$root${python%/*}" && touch "$root$python"
for path in /dev /proc /tmp "$python" "$library"; do mount --rbind "$path" "$root$path"; done
exec chroot "$root" "$@"
"""


class Dovecot:
    def __init__(self, site, spamnb, version="2.3"):
        self.site, self.spamnb, self.version = site, spamnb, version
        self.port, self.configuration, self.log = free_port(), site / "dovecot.conf", site / "log"
        self.inbox = self.maildir("user")
        self.junk = self.inbox / ".Junk"
        self._prefix = self._in_debian_13() if version == "2.4" else []
        make_maildir(self.inbox)
        give_to_nobody(site / "home")

    def _in_debian_13(self):
        if not (DEBIAN_13 / "ready").exists():
            lacking("Dovecot 2.4")
        venv_python = Path(os.path.realpath(self.spamnb)).with_name("python")
        query = "import sysconfig; print(sysconfig.get_path('stdlib'))"
        library = run(venv_python, "-c", query).stdout.decode().strip()
        shared = DEBIAN_13, venv_python.resolve(), library
        return [need("unshare"), "--mount", "sh", "-c", _IN_DEBIAN_13, "sh", *shared]

    def configure(self, *options, settings=""):
        """Installs the recipe after `settings`. Returns its files by name."""
        text = (_BY_VERSION[self.version] + _SHARED).format(
            site=self.site, address=LOOPBACK, port=self.port, uid=NOBODY.pw_uid, gid=NOBODY.pw_gid
        )
        self.configuration.write_text(
            f"{text}{settings}\n!include {self.site}/dovecot/conf.d/*.conf\n"
        )
        options = "--dovecot-version", self.version, *options
        files = install(recipe("dovecot", *options, program=self.spamnb), self.site)
        run(*self._prefix, need("sievec"), "-c", self.configuration, self.site / "dovecot/spamnb")
        return files

    @contextmanager
    def running(self):
        command = [*self._prefix, need("dovecot"), "-F", "-c", self.configuration]
        with running(command, self.log, lambda: "starting up" in self.log.read_text()):
            yield self

    def maildir(self, user):
        return self.site / "home" / user / "Maildir"

    def deliver(self, raw, *users):
        """By LMTP."""
        with smtplib.LMTP(str(self.site / "run/lmtp"), local_hostname="mail.example") as lmtp:
            lmtp.sock.settimeout(120)
            for user in users or ["user"]:
                lmtp.sendmail("sender@example.com", user, raw.replace(b"\n", b"\r\n"))

    def deliver_by_lda(self, raw):
        command = "/usr/lib/dovecot/dovecot-lda", "-c", self.configuration, "-d", "user"
        run(*self._prefix, *command, stdin=raw)

    def move(self, source, target, user="user", keyword=None):
        """The one message in `source`, which bears the keyword only while it moves."""
        source, target = (b'"%b"' % imap_utf7.encode(name) for name in (source, target))
        with imaplib.IMAP4(LOOPBACK, self.port, timeout=120) as imap:
            imap.login(user, "secret")
            imap.create(target)
            assert imap.select(source) == ("OK", [b"1"])
            if keyword:
                imap.store("1", "+FLAGS", f"({keyword})")
            assert imap.uid("MOVE", "1:*", target)[0] == "OK"
            if keyword:
                imap.select(target)
                imap.store("1", "-FLAGS", f"({keyword})")
