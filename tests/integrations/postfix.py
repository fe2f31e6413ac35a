"""A real Postfix on loopback. It has no SMTP client, and so can relay nowhere."""

import os
import shutil
import smtplib
from contextlib import contextmanager

from tests.integrations.recipes import messages, run, wait_for
from tests.integrations.servers import LOOPBACK, NOBODY, free_port, give_to_nobody, running
from tests.support import need

USERS = ("user", "other", "third")  # at example.com
KEEP_A_COPY = (
    "virtual_alias_maps = inline:{ { user@example.com = user@example.com, other@example.com } }"
)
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
in_flow_delay = 0
message_size_limit = 50000000
virtual_mailbox_domains = example.com
virtual_mailbox_base = {site}/home
virtual_mailbox_maps = inline:{{ {mailboxes} }}
virtual_uid_maps = static:{uid}
virtual_gid_maps = static:{gid}
"""
MASTER = """
{port} inet n - {chroot} - - smtpd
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


class Postfix:
    """Lives in `site`, a folder that all can read. `settings` are more lines for main.cf."""

    def __init__(self, site, settings="", chroot=False):
        self.site, self.port, self.log = site, free_port(), site / "log"
        self.folder, self.queue = site / "postfix", site / "queue"
        self.folder.mkdir()
        main = MAIN.format(
            site=site,
            address=LOOPBACK,
            mailboxes=", ".join(f"{user}@example.com={user}/" for user in USERS),
            uid=NOBODY.pw_uid,
            gid=NOBODY.pw_gid,
        )
        (self.folder / "main.cf").write_text(f"{main}{settings}\n")
        (self.folder / "master.cf").write_text(
            MASTER.format(port=self.port, chroot="y" if chroot else "n")
        )
        for path in (site / "data", *(self.queue / name for name in QUEUES.split())):
            path.mkdir(parents=True)
            shutil.chown(path, "postfix")
        (site / "home").mkdir()
        give_to_nobody(site / "home")
        # The system's postdrop is set-group-ID and so serves only the system's queue.
        (site / "bin").mkdir()
        run("install", need("postdrop"), site / "bin")
        shutil.chown(self.queue / "maildrop", "postfix", NOBODY.pw_gid)
        (self.queue / "maildrop").chmod(0o730)

    def postconf(self, *arguments):
        for path in self.folder.glob("*.cf"):
            os.utime(path, (0, 0))  # Postfix waits for a file that changed within the last second
        return run(need("postconf"), "-c", self.folder, *arguments).stdout.decode().strip()

    @contextmanager
    def running(self):
        command = [self.postconf("-h", "daemon_directory") + "/master", "-d", "-c", self.folder]
        with running(command, self.log, lambda: "daemon started" in self.log.read_text()):
            yield self

    def session(self):
        return smtplib.SMTP(LOOPBACK, self.port, "client.example", timeout=120)

    def send(self, raw, sender="sender@example.com", to=("user",), session=None):
        if session is None:
            with self.session() as session:
                return self.send(raw, sender, to, session)
        recipients = [f"{user}@example.com" for user in to]
        return session.sendmail(sender, recipients, raw.replace(b"\n", b"\r\n"))

    def delivered(self, count, user="user"):
        """The user's mail, once there are `count` messages or more and the queue is empty."""
        inbox = self.site / "home" / user
        wait_for(lambda: len(list(inbox.glob("new/*"))) >= count and not self.queued(), self.log)
        return messages(inbox)

    def queued(self, queues=("maildrop", "incoming", "active", "deferred")):
        return [
            path for name in queues for path in (self.queue / name).rglob("*") if path.is_file()
        ]
