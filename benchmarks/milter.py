"""Postfix with our milter, beside the same Postfix with a milter that only accepts.

Postfix listens on loopback and delivers to one Maildir. It has no SMTP client, so it relays nowhere.
"""

import multiprocessing
import os
import pwd
import shutil
import smtplib
import socket
import socketserver
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench, remove
from benchmarks.daemon import CLIENTS, WORKERS, running
from benchmarks.measure import CommandFailed, medians
from benchmarks.report import outcome, print_table
from spamnb.server.milter import protocol

LEAST_SHARE = 0.8
MOST_MESSAGES = 2000
PATIENCE_SECONDS = 30
LOOPBACK = "127.0.0.1"
MAIN = """
compatibility_level = 3.6
queue_directory = {site}/queue
data_directory = {site}/data
maillog_file = {site}/log
maillog_file_prefixes = {site}
myhostname = mail.example
mydestination =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
default_transport = error
alias_maps =
in_flow_delay = 0
virtual_mailbox_domains = example.com
virtual_mailbox_base = {site}/home
virtual_mailbox_maps = static:Maildir/
virtual_uid_maps = static:{owner.pw_uid}
virtual_gid_maps = static:{owner.pw_gid}
"""
MASTER = """
{ours} inet n - n - - smtpd -o smtpd_milters=unix:{site}/spamnb
{accepting} inet n - n - - smtpd -o smtpd_milters=unix:{site}/accepting
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
error unix - - n - - error
virtual unix - n n - - virtual
postlog unix-dgram n - n - 1 postlogd
"""
QUEUES = "pid public private incoming active deferred defer bounce"


def milter(bench: Bench, corpus: str) -> None:
    if os.geteuid() != 0 or not shutil.which("postconf"):
        print(f"\nSkipped the milter rows for {corpus}: they need Postfix, and root to start it.")
        return
    mail = bench.mail(corpus)
    raws = [raw for _, raw in mail.mails[:: -(-len(mail.mails) // MOST_MESSAGES)]]
    wire = [raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") for raw in raws]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        site = Path(folder)
        site.chmod(0o755)
        options = ("--group", "postfix", "--workers", str(WORKERS))
        serve = bench.trained(mail).command("serve", "--milter-socket", site / "spamnb", *options)
        with running(serve, site / "spamnb"), _accepting(site), _postfix(site) as ports:
            ours, accepting = medians(
                bench.runs,
                partial(_delivery_seconds, site, ports[0], wire, is_stamped=True),
                partial(_delivery_seconds, site, ports[1], wire, is_stamped=False),
            )
    rates = [f"{len(wire) / seconds:.0f}" for seconds in (ours, accepting)]
    share = accepting / ours
    print_table(
        f"Postfix, {CLIENTS} SMTP clients: {len(wire)} messages of {corpus}, a second",
        ["with spamnb", "with a milter that only accepts", "share", f"at least {LEAST_SHARE:.0%}"],
        [[*rates, f"{share:.0%}", outcome(share >= LEAST_SHARE)]],
    )


def _delivery_seconds(site: Path, port: int, wire: list[bytes], is_stamped: bool) -> float:
    """From the first connection until the last message is in the Maildir."""
    inbox = site / "home/Maildir/new"
    remove(inbox)

    def client(number: int) -> None:
        for message in wire[number::CLIENTS]:
            # A connection for each message, as mail from outside mostly has.
            with smtplib.SMTP(LOOPBACK, port, "client.example", PATIENCE_SECONDS) as session:
                session.sendmail("sender@example.com", "user@example.com", message)

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    _wait_until(lambda: inbox.exists() and len(os.listdir(inbox)) == len(wire), "deliver")
    seconds = time.perf_counter() - started
    delivered = (path.read_bytes() for path in inbox.iterdir())
    verdicts = (b"\nX-Spamnb: spam;", b"\nX-Spamnb: ham;")
    if is_stamped and not all(any(verdict in raw for verdict in verdicts) for raw in delivered):
        raise CommandFailed("the milter did not give a verdict for each message")
    return seconds


class _Accepter(socketserver.BaseRequestHandler):
    """Agrees the same terms as spamnb, so that Postfix sends it the same packets."""

    def handle(self) -> None:
        packets = protocol.Packets()
        while chunk := self.request.recv(1 << 17):
            for command, data in packets.feed(chunk):
                if command == protocol.NEGOTIATE:
                    self.request.sendall(protocol.Terms.agree_to(data).answer())
                elif command == protocol.END:
                    self.request.sendall(protocol.ACCEPT)


@contextmanager
def _accepting(site: Path) -> Iterator[None]:
    path = site / "accepting"
    with socketserver.ThreadingUnixStreamServer(str(path), _Accepter) as server:
        server.socket.listen(4 * CLIENTS)
        shutil.chown(path, "postfix")
        process = multiprocessing.get_context("fork").Process(target=server.serve_forever)
        process.start()
        try:
            yield
        finally:
            process.terminate()
            process.join()


@contextmanager
def _postfix(site: Path) -> Iterator[tuple[int, int]]:
    """The port with spamnb behind it, and the port with the milter that only accepts."""
    with socket.create_server((LOOPBACK, 0)) as one, socket.create_server((LOOPBACK, 0)) as other:
        ours, accepting = one.getsockname()[1], other.getsockname()[1]
    (site / "main.cf").write_text(MAIN.format(site=site, owner=pwd.getpwnam("nobody")))
    (site / "master.cf").write_text(MASTER.format(site=site, ours=ours, accepting=accepting))
    for name in ("home", "data", *(f"queue/{queue}" for queue in QUEUES.split())):
        (site / name).mkdir(parents=True)
        shutil.chown(site / name, "nobody" if name == "home" else "postfix")
    programs = subprocess.check_output(["postconf", "-c", site, "-h", "daemon_directory"])
    log = site / "log"
    log.touch()
    # In a session of its own, since it signals its whole process group when it stops.
    command = [programs.decode().strip() + "/master", "-d", "-c", str(site)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as master:
        try:
            _wait_until(lambda: "daemon started" in log.read_text(), "start")
            yield ours, accepting
        finally:
            master.terminate()


def _wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise CommandFailed(f"Postfix did not {what}")
        time.sleep(0.02)
