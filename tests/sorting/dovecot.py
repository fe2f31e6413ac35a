"""A real Dovecot on loopback, over TLS, and a mail program's view of one of its accounts."""

import shutil
import ssl
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from imapclient import IMAPClient

from tests.integrations.recipes import make_maildir
from tests.integrations.servers import (
    LOOPBACK,
    NOBODY,
    free_port,
    give_to_nobody,
    make_certificate,
    running,
)
from tests.support import need

PASSWORD = "pässwort-42"
LOGIN = "--password-command", f"echo {PASSWORD}"
JUNK = "Courrier écarté"  # a name that only its attribute explains

_CONFIGURATION = """
base_dir = {site}/run
state_dir = {site}/state
log_path = /dev/stderr
protocols = imap
listen = {address}
ssl = {ssl}
ssl_cert = <{site}/certificate.pem
ssl_key = <{site}/key.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:~/Maildir
mail_fsync = never
imap_capability = {capabilities}
namespace inbox {{
  inbox = yes
  mailbox "{junk}" {{
    special_use = \\Junk
  }}
  mailbox Out {{
    special_use = \\Sent
  }}
}}
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={site}/home/%u
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


class Dovecot:
    def __init__(self, site):
        self.site, self.port, self.plain_port = site, free_port(), free_port()
        self.certificate, self.key = make_certificate(site)
        self._users = count()

    def new_account(self):
        return Account(self, f"user{next(self._users)}@mail.example")


@contextmanager
def dovecot(capabilities="", tls=True):
    """`capabilities` replaces the list that the server announces."""
    with tempfile.TemporaryDirectory(prefix="spamnb-", dir="/tmp") as folder:
        site = Path(folder)
        site.chmod(0o755)
        (site / "home").mkdir()
        give_to_nobody(site / "home")
        server = Dovecot(site)
        (site / "dovecot.conf").write_text(
            _CONFIGURATION.format(
                site=site,
                address=LOOPBACK,
                port=server.port,
                plain_port=server.plain_port,
                ssl="required" if tls else "no",
                capabilities=capabilities,
                junk=JUNK,
                password=PASSWORD,
                uid=NOBODY.pw_uid,
                gid=NOBODY.pw_gid,
            )
        )
        command, log = [need("dovecot"), "-F", "-c", site / "dovecot.conf"], site / "log"
        with running(command, log, lambda: "starting up" in log.read_text()):
            yield server


class Account:
    def __init__(self, server, user):
        self.server, self.user = server, user
        self.url = f"imaps://{user}@localhost:{server.port}"
        self.maildir = server.site / "home" / user / "Maildir"
        self._files = count()

    @contextmanager
    def client(self):
        context = ssl.create_default_context(cafile=self.server.certificate)
        with IMAPClient("localhost", self.server.port, ssl_context=context, timeout=60) as client:
            client.plain_login(self.user, PASSWORD)
            yield client

    def add(self, folder, *messages, flags=(), date=None):
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for raw in messages:
                client.append(folder, raw, flags, date)

    def put_read_mail(self, messages, folder=""):
        """Straight into the server's Maildir, which is much quicker than APPEND."""
        maildir = make_maildir(self.maildir / folder)
        for raw in messages:
            number = next(self._files)
            (maildir / f"cur/{1_700_000_000 + number}.M{number}.test:2,S").write_bytes(raw)
        give_to_nobody(self.maildir.parent)

    def held(self, folder):
        """Each message with its flags, sorted."""
        with self.client() as client:
            client.select_folder(folder, readonly=True)
            fetched = client.fetch(client.search(), ["FLAGS", "BODY.PEEK[]"]).values()
        return sorted(
            (
                item[b"BODY[]"].replace(b"\r\n", b"\n"),
                sorted(flag.decode() for flag in item[b"FLAGS"] if flag != b"\\Recent"),
            )
            for item in fetched
        )

    def messages(self, folder):
        return [raw for raw, _ in self.held(folder)]

    def move_all(self, source, target):
        with self.client() as client:
            client.select_folder(source)
            client.move(client.search(), target)

    def flag_all(self, folder, *flags):
        with self.client() as client:
            client.select_folder(folder)
            client.add_flags(client.search(), flags)

    def renumber_inbox(self):
        """As a restored backup does: a new UIDVALIDITY, and other UIDs."""
        with self.client() as client:
            before = client.folder_status("INBOX")[b"UIDVALIDITY"]
        for file in [*self.maildir.glob("dovecot*index*")]:
            (shutil.rmtree if file.is_dir() else Path.unlink)(file)
        names = [file.name for part in ("cur", "new") for file in self.maildir.glob(f"{part}/*")]
        lines = [f"{uid} :{name}\n" for uid, name in enumerate(sorted(names, reverse=True), 1)]
        header = f"3 V{before + 1000} N{len(names) + 1}\n"
        (self.maildir / "dovecot-uidlist").write_text(header + "".join(lines))
        with self.client() as client:
            assert client.folder_status("INBOX")[b"UIDVALIDITY"] != before
