"""`--cluster`, on a real Dask scheduler and two workers that listen on loopback only."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import psutil
import pytest

from tests.model.mailboxes import (
    contents,
    mbox,
    messages,
    started,
    tables,
    train,
    wait_until,
    write,
)
from tests.support import BIN, spamnb

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextmanager
def running_cluster(folder, size):
    log, card = folder / "log", folder / "scheduler.json"
    with ExitStack() as stack:
        output = stack.enter_context(log.open("ab"))

        def dask(*arguments):
            options = {"program": BIN / "dask", "stdout": output, "stderr": output, "cwd": folder}
            return stack.enter_context(started(*arguments, *LOOPBACK, **options))

        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", card)
        workers = [
            dask("worker", "--scheduler-file", card, "--nthreads", 1, "--no-nanny")
            for _ in range(size)
        ]
        wait_until(lambda: card.exists() and card.stat().st_size)
        wait_until(lambda: log.read_text().count("Registered to:") == size)
        listeners = {
            connection.laddr.ip
            for process in (scheduler, *workers)
            for connection in psutil.Process(process.pid).net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        assert listeners == {"127.0.0.1"}
        yield Cluster(json.loads(card.read_text())["address"], scheduler, workers)


def has_open(worker, path):
    with suppress(OSError):
        descriptors = f"/proc/{worker.pid}/fd"
        return any(os.readlink(entry) == str(path) for entry in os.scandir(descriptors))
    return False


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), 2) as running:
        yield running


@pytest.fixture(scope="module")
def long_mbox(tmp_path_factory):
    """Several pieces, each of which keeps a worker busy for a while."""
    raws = [b"X-Padding: %s\n%s" % (b"x" * 3000, raw) for raw in messages("spam", 3000, 1000)]
    return write(tmp_path_factory.mktemp("long") / "spam.mbox", mbox(raws))


def test_classify_and_evaluate_give_what_they_give_locally(
    cluster, large_corpus, shared_large_model
):
    for arguments in (
        ["classify", "--json", "--model", shared_large_model, large_corpus.name],
        ["evaluate", "--json", large_corpus.name],
    ):
        local = spamnb(*arguments, cwd=large_corpus.parent)
        remote = spamnb(*arguments, "--cluster", cluster.address, cwd=large_corpus.parent)
        assert (remote.stdout, remote.stderr) == (local.stdout, local.stderr)


def test_training_survives_a_killed_worker(cluster, large_corpus, long_mbox, tmp_path):
    arguments = [large_corpus, "--spam", long_mbox, "--quiet"]
    remote = ["--model", tmp_path / "remote", "--cluster", cluster.address]
    with started("train", *remote, *arguments) as training:
        wait_until(lambda: has_open(cluster.workers[0], long_mbox))
        cluster.workers[0].kill()
        assert training.communicate(timeout=120) == (b"", b"")
    assert training.returncode == 0
    train(tmp_path / "local", *arguments)
    assert tables(tmp_path / "remote") == tables(tmp_path / "local")


@pytest.mark.parametrize("lost", ["scheduler", pytest.param("workers", marks=pytest.mark.soak)])
def test_losing_the_cluster_ends_the_run_and_keeps_the_model(model, long_mbox, tmp_path, lost):
    before = contents(model)
    with (
        running_cluster(tmp_path, 2) as cluster,
        started(
            "train", "--model", model, "--cluster", cluster.address, "--spam", long_mbox
        ) as training,
    ):
        wait_until(lambda: has_open(cluster.workers[0], long_mbox))
        for process in [cluster.scheduler] if lost == "scheduler" else cluster.workers:
            process.kill()
        _, errors = training.communicate(timeout=60)
    assert (training.returncode, errors.count(b"\n")) == (os.EX_UNAVAILABLE, 1), errors
    assert contents(model) == before


@pytest.mark.soak
def test_an_address_where_no_scheduler_answers(model, long_mbox):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        done = train(model, "--spam", long_mbox, "--cluster", address, code=os.EX_UNAVAILABLE)
    assert done.stderr.count(b"\n") == 1


@pytest.mark.soak
def test_a_scheduler_that_has_no_workers(model, long_mbox, tmp_path):
    with running_cluster(tmp_path, 0) as cluster:
        arguments = ["--spam", long_mbox, "--cluster", cluster.address]
        assert train(model, *arguments, code=os.EX_UNAVAILABLE).stderr.count(b"\n") == 1
