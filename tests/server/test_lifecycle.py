import os
import shutil
import signal
import socket
import stat

import pytest

from tests.server.daemon import SPAM, eventually, lesson, reply_of, request
from tests.support import spamnb

CHECK = request("CHECK", SPAM)


def test_the_default_socket_is_private_and_goes_on_exit(serve, sample_model, socket_path):
    daemon = serve(sample_model)
    assert stat.S_IMODE(socket_path.stat().st_mode) == 0o600
    assert daemon.stop() == 0
    assert not socket_path.exists()


def test_sigterm_finishes_open_and_queued_requests(serve, model, socket_path):
    daemon = serve(model)
    (worker,) = daemon.workers
    started = daemon.connect(CHECK[:80])
    os.kill(worker, signal.SIGSTOP)
    queued = [daemon.connect(CHECK) for _ in range(5)]
    tell = daemon.connect(lesson("spam", SPAM))
    daemon.process.terminate()
    os.kill(worker, signal.SIGTERM)  # as systemd does
    eventually(lambda: not socket_path.exists())
    os.kill(worker, signal.SIGCONT)
    assert all(b"Spam: True" in reply_of(client) for client in queued)
    assert b"DidSet" in reply_of(tell)
    assert daemon.process.poll() is None
    started.sendall(CHECK[80:])
    assert b"Spam: True" in reply_of(started)
    assert daemon.process.wait(60) == 0


def test_dead_workers_are_replaced(serve, sample_model):
    daemon = serve(sample_model, "--workers", 2)
    eventually(lambda: len(daemon.workers) == 2)
    for worker in daemon.workers:
        os.kill(worker, signal.SIGKILL)
    eventually(lambda: daemon.log.count("starting another") == 2 == len(daemon.workers))
    assert b"Spam: True" in daemon.ask(CHECK)


def test_sighup_does_not_stop_it(serve, sample_model):
    daemon = serve(sample_model)
    daemon.process.send_signal(signal.SIGHUP)
    assert b"Spam: True" in daemon.ask(CHECK)
    assert daemon.stop() == 0


def test_a_killed_daemon_leaves_a_socket_that_the_next_clears(serve, sample_model, socket_path):
    def refuses():
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(socket_path)) != 0

    serve(sample_model).process.kill()
    eventually(refuses)
    assert socket_path.exists()
    assert b"Spam: True" in serve(sample_model).ask(CHECK)


def test_a_live_socket_is_left_alone(serve, sample_model):
    daemon = serve(sample_model)
    assert b"in use" in spamnb("serve", code=os.EX_TEMPFAIL).stderr
    assert b"Spam: True" in daemon.ask(CHECK)


def test_a_successors_socket_is_left_alone(serve, sample_model, socket_path):
    first = serve(sample_model)
    socket_path.unlink()
    second = serve(sample_model)
    first.stop()
    assert b"Spam: True" in second.ask(CHECK)


def test_a_file_that_is_no_socket_is_left_alone(socket_path):
    socket_path.write_text("notes")
    assert b"not a socket" in spamnb("serve", code=os.EX_USAGE).stderr
    assert socket_path.read_text() == "notes"


def test_spamc_fails_over_to_a_daemon_with_only_the_tables(serve, sample_model, tmp_path):
    (copy := tmp_path / "copy").mkdir()
    shutil.copy(sample_model / "tables", copy)
    first = serve(sample_model, "--port", 0, "--address", "127.0.0.2")
    second = serve(copy, "--port", first.place[1])
    hosts = ["-d", "127.0.0.2,127.0.0.1", "--retry-sleep=0"]
    before = first.spamc(*hosts, stdin=SPAM).stdout
    assert before.startswith(b"X-Spamnb: spam")
    first.stop()
    assert "PROCESS" not in second.log
    assert first.spamc(*hosts, stdin=SPAM, strict=False).stdout == before
    assert os.listdir(copy) == ["tables"]


def test_a_port_in_use_is_one_line(serve, sample_model):
    port = serve(sample_model, "--port", 0).place[1]
    assert spamnb("serve", "--port", port, code=os.EX_UNAVAILABLE).stderr.count(b"\n") == 1


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--allow-tell"], os.EX_USAGE),
        (["--address", "127.0.0.1"], os.EX_USAGE),
        (["--reject-above", "9"], os.EX_USAGE),
        (["--milter-port", "0", "--reject-above", "nan"], os.EX_USAGE),
        (["--milter-port", "0", "--allow-tell"], os.EX_USAGE),
        (["--milter-socket", "s" * 200], os.EX_USAGE),
        (["--domain", "example.com"], os.EX_USAGE),
        (["--timeout", "0"], os.EX_USAGE),
        (["--socket", "s", "--group", "no-such-group"], os.EX_USAGE),
        (["--mail-user", "no-such-account"], os.EX_USAGE),
        (["--socket", "s" * 200], os.EX_USAGE),
        (["--socket", "missing/s"], os.EX_NOINPUT),
        (["--user-models", "missing"], os.EX_NOINPUT),
    ],
)
def test_bad_options_are_one_line(socket_path, arguments, code):
    assert spamnb("serve", *arguments, code=code, cwd=socket_path.parent).stderr.count(b"\n") == 1
    assert list(socket_path.parent.iterdir()) == []
