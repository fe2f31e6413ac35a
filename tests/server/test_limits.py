import os
import select
import socket
import sqlite3
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from spamnb.server.config import MAX_CONNECTIONS, MAX_OPEN_TELLS, MAX_RUNNING_TELLS
from tests.server.daemon import (
    HAM,
    SPAM,
    body_of,
    children,
    code_of,
    eventually,
    lesson,
    megabytes,
    reply_of,
    request,
)
from tests.support import mail, status

CHECK = request("CHECK", SPAM)


@contextmanager
def locked(model):
    with closing(sqlite3.connect(model / "ledger.sqlite", isolation_level=None)) as ledger:
        ledger.execute("BEGIN EXCLUSIVE")
        yield


def answered(clients):
    return select.select(clients, [], [], 0)[0]


def test_malformed_requests_are_refused(serve, sample_model):
    daemon = serve(sample_model)
    for data in [
        b"GET / HTTP/1.1\r\n\r\n",
        b"\xff\x00",
        b"CHECK SPAMC/1.5\r\nno colon\r\n\r\n",
        b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n",
        b"CHECK SPAMC/1.5\r\nContent-length: " + b"9" * 5000 + b"\r\n\r\n",
        request("CHECK", SPAM, "User: a", "user: b"),
        request("CHECK", SPAM, "User: " + "a" * 500_000),
        request("CHECK", zlib.compress(SPAM)[:-9], "Compress: zlib"),
        request("CHECK", SPAM, "Compress: zlib"),
        CHECK[:-10],
        CHECK + b"more",
    ]:
        assert code_of(daemon.ask(data)) == os.EX_PROTOCOL, data[:50]
    assert b"Spam: True" in daemon.ask(CHECK)


def test_a_request_may_come_in_pieces_or_without_a_length(serve, sample_model):
    daemon = serve(sample_model)
    expected, client = daemon.ask(CHECK), daemon.connect()
    for at in range(len(CHECK)):
        client.sendall(CHECK[at : at + 1])
    assert reply_of(client) == expected
    assert daemon.ask(b"CHECK SPAMC/1.2\n\n" + SPAM) == expected


def test_oversized_mail_is_refused_and_spamc_passes_it_on(serve, sample_model):
    daemon, large = serve(sample_model, "--max-size", len(SPAM)), SPAM + b"a" * 400_000
    assert code_of(daemon.ask(CHECK)) == 0
    for data in [
        request("CHECK", SPAM + b"a"),
        b"CHECK SPAMC/1.5\r\n\r\n" + large,
        request("CHECK", zlib.compress(b"a" * 400_000), "Compress: zlib"),
    ]:
        assert code_of(daemon.ask(data)) == os.EX_DATAERR
    assert daemon.spamc(stdin=large, strict=False).stdout == large


def test_slow_senders_and_slow_readers_are_cut_off(serve, sample_model):
    daemon, large = serve(sample_model, "--timeout", 1), mail("word " * 500_000)
    reader = daemon.connect(request("PROCESS", large))
    for client in [daemon.connect(CHECK[:length]) for length in (0, 10, 100)]:
        assert code_of(reply_of(client)) == os.EX_TEMPFAIL
    eventually(lambda: daemon.log.count("took over 1 s") == 4)
    assert 0 < len(reply_of(reader)) < len(large)


def test_idle_clients_cannot_keep_others_out(serve, sample_model):
    daemon = serve(sample_model, "--timeout", 3600)
    idle = [daemon.connect(b"CHECK") for _ in range(MAX_CONNECTIONS + 20)]
    assert b"Spam: True" in daemon.ask(CHECK)
    for client in idle:
        client.close()


def test_clients_that_leave_early_harm_nobody(serve, model):
    daemon = serve(model)
    workers = daemon.workers
    for data in (b"", CHECK[:50], request("PROCESS", HAM * 1000), lesson("ham", HAM)):
        daemon.connect(data).close()
    assert b"Spam: True" in daemon.ask(CHECK)
    assert daemon.workers == workers


def test_many_large_messages_are_all_served_in_bounded_memory(serve, sample_model):
    large = mail(b"AAAA" * 1_000_000, Content_Type="image/png", Content_Transfer_Encoding="base64")
    daemon, data = serve(sample_model, "--max-size", 5_000_000), request("PROCESS", large)
    assert body_of(daemon.ask(data)).endswith(large)
    (worker,) = daemon.workers
    before = megabytes(worker, "VmHWM")
    with ThreadPoolExecutor(40) as pool:
        assert all(pool.map(lambda _: daemon.ask(data).endswith(large), range(40)))
    assert megabytes(worker, "VmHWM") - before < 60  # all forty at once would take 160


def test_tells_that_wait_for_the_lock_stall_nothing(serve, model):
    daemon, before = serve(model), status(model)["messages"]["ham"]
    earlier = daemon.connect(CHECK[:50])
    with locked(model):
        tells = [daemon.connect(lesson("ham", mail(f"Note {n}"))) for n in range(5)]
        eventually(lambda: len(children(daemon.workers[0])) == MAX_RUNNING_TELLS)
        earlier.sendall(CHECK[50:])
        assert reply_of(earlier) == daemon.ask(CHECK)
        assert not answered(tells)
    assert all(b"DidSet: local" in reply_of(client) for client in tells)
    assert status(model)["messages"]["ham"] == before + 5


def test_too_many_waiting_tells_are_told_to_come_back(serve, model):
    daemon = serve(model)
    with locked(model):
        tells = [daemon.connect(lesson("ham", HAM)) for _ in range(MAX_OPEN_TELLS)]
        assert code_of(daemon.ask(lesson("ham", HAM))) == os.EX_TEMPFAIL
    assert {code_of(reply_of(client)) for client in tells} == {0}


def test_a_model_that_stays_locked_is_a_passing_fault(serve, model, monkeypatch):
    monkeypatch.setenv("SPAMNB_LOCK_WAIT", "0.1")
    daemon = serve(model)
    with locked(model):
        client = daemon.connect(lesson("ham", HAM))
        client.shutdown(socket.SHUT_WR)
        assert code_of(reply_of(client)) == os.EX_TEMPFAIL
