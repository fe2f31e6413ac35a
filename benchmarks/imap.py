"""`train` and `sort` on a large account, in the tests' Dovecot on loopback. Needs root."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Any

from benchmarks.bench import PLAIN, Bench, remove
from benchmarks.enlarge import MailSet
from benchmarks.measure import Job, medians
from benchmarks.report import duration, megabytes, outcome, print_table

MESSAGES = 50_000
UIDS_A_COMMAND = 1000
MOST_MEMORY = 300e6
FEWEST_MESSAGES_A_ROUND_TRIP = 20


def imap(bench: Bench) -> None:
    if os.geteuid() != 0:
        print("\nSkipped the imap rows: only root can start Dovecot.")
        return
    mail = bench.mail(PLAIN, at_least=MESSAGES)
    with redirect_stdout(io.StringIO()):  # Dovecot's log is printed when it stops
        rows = list(_rows(bench, mail))
    print_table(f"IMAP, {mail}", ["work", "spamnb", "at most", "result"], rows)


def _rows(bench: Bench, mail: MailSet) -> Iterator[list[str]]:
    # These need pytest, which the other groups do without.
    from tests.sorting.dovecot import LOGIN, dovecot
    from tests.sorting.relay import relayed

    trained = bench.trained(bench.mail(PLAIN))

    def new_model() -> Path:
        remove(bench.scratch / "imap")
        return bench.scratch / "imap"

    def trained_model() -> Path:
        return bench.changeable(trained).model

    works: list[tuple[list[str], str, Callable[[], Path]]] = [
        (["train"], ".Junk", new_model),
        (["sort", "--all"], "", trained_model),
    ]
    with ExitStack() as stack:
        server = stack.enter_context(dovecot())
        environment = ["env", f"SSL_CERT_FILE={server.certificate}"]
        for words, spam_folder, make_model in works:
            name = f"`{' '.join(words)}`"
            command: list[str | Path] = [*environment, trained.program, *words, *LOGIN, "--model"]

            account = _filled(server, mail, spam_folder)
            job = Job([[*command, make_model(), account.url]])
            first = job.seconds()
            [again] = medians(bench.runs, job.seconds)
            yield [f"{name}, first run", duration(first), "", ""]
            yield _row(f"{name}, nothing new", again, first / 10, duration)

            relay = stack.enter_context(relayed(_filled(server, mail, spam_folder)))
            job = Job([[*command, make_model(), relay.url]])
            yield _row(f"{name}, memory", job.max_rss(), MOST_MEMORY, megabytes)
            fetched, trips = relay.fetched(), len(relay.commands)
            most = fetched // FEWEST_MESSAGES_A_ROUND_TRIP
            yield _row(f"{name}, round trips to fetch {fetched:,}", trips, most, str)
            relay.commands.clear()
            job.output()
            yield [f"{name}, round trips with nothing new", str(len(relay.commands)), "", ""]


def _filled(server: Any, mail: MailSet, spam_folder: str) -> Any:
    """A new account, which Dovecot has indexed as it would have on delivery."""
    account = server.new_account()
    for label, folder in (("ham", ""), ("spam", spam_folder)):
        files = sorted((mail.labelled("Maildir", label) / "cur").iterdir())
        account.put_read_mail((file.read_bytes() for file in files), folder)
    with account.client() as client:
        for _, _, name in client.list_folders():
            client.select_folder(name)
            uids = client.search()
            for start in range(0, len(uids), UIDS_A_COMMAND):
                client.fetch(uids[start : start + UIDS_A_COMMAND], ["RFC822.SIZE", "INTERNALDATE"])
    return account


def _row(work: str, measured: float, most: float, shown: Callable[[float], str]) -> list[str]:
    return [work, shown(measured), shown(most), outcome(measured <= most)]
