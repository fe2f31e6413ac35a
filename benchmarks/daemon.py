"""The daemon, under spamc and under many clients at once."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.bench import PLAIN, Bench, matching
from benchmarks.delivery import STAMPED, bogofilter_delivery
from benchmarks.enlarge import MailSet
from benchmarks.filters import Spamnb
from benchmarks.measure import Command, CommandFailed, medians
from benchmarks.report import duration, outcome, print_table

WORKERS = 2
CLIENTS = 8
PATIENCE_SECONDS = 30


def daemon(bench: Bench, corpus: str) -> None:
    mail = bench.mail(corpus)
    with _serving(bench.trained(mail)) as path:
        print_table(
            f"`serve` with {WORKERS} workers: {mail} messages",
            ["work", "spamnb", "bogofilter", "speed", "at least 1x"],
            (
                [work, *map(duration, (a, b)), f"{b / a:.2f}x", outcome(a <= b)]
                for work, (a, b) in _timings(bench, mail, path)
            ),
        )


def _timings(bench: Bench, mail: MailSet, path: Path) -> Iterator[tuple[str, list[float]]]:
    # With -x spamc fails, where it would pass the message on unfiltered.
    spamc = bench.on_new_message(["spamc", "-x", "-s", "50000000", "-U", path], mail, STAMPED)
    one = medians(bench.short_runs, spamc.seconds, bogofilter_delivery(bench, mail).seconds)
    yield "`spamc`, one message, beside `-p -e`", one
    if mail.corpus == PLAIN:
        load, bulk = partial(_load_seconds, path, mail), bench.bogofilter_classifying(mail)
        many = medians(bench.runs, load, bulk.seconds)
        yield f"{CLIENTS} clients, all the mail, beside bulk classifying", many


@contextmanager
def _serving(spamnb: Spamnb) -> Iterator[Path]:
    # Not in the work folder, because a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "socket")
        command = spamnb.command("serve", "--socket", path, "--workers", str(WORKERS))
        with running(command, path):
            _ask(path, b"PING SPAMC/1.5\r\n\r\n")  # answered once a worker is up
            yield path


@contextmanager
def running(serve: Command, path: Path) -> Iterator[None]:
    """Run a `spamnb serve` command, from the time that it listens at `path`."""
    with subprocess.Popen([*serve, "--quiet"], cwd=path.parent) as server:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not _listening(path):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise CommandFailed("`spamnb serve` did not start")
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def _listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


def _ask(path: Path, request: bytes) -> bytes:
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(path))
        client.settimeout(PATIENCE_SECONDS)
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: client.recv(1 << 16), b""))


def _load_seconds(path: Path, mail: MailSet) -> float:
    """Threads stand in for spamc, whose start-up would take the cores from the daemon."""
    request = b"PROCESS SPAMC/1.5\r\nContent-length: %d\r\n\r\n%b"
    requests = [request % (len(raw), raw) for _, raw in mail.mails]

    def client(number: int) -> list[bytes]:
        return [_ask(path, each) for each in requests[number::CLIENTS]]

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        replies = [reply for share in pool.map(client, range(CLIENTS)) for reply in share]
    seconds = time.perf_counter() - started
    if not all(map(matching(STAMPED), replies)):
        raise CommandFailed("`spamnb serve` did not give a verdict for each message")
    return seconds
