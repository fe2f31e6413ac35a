"""Results come in order, however many processes do the work."""

import os
import signal
import subprocess
import sys

import pytest

from spamnb.mail.documents.confinement import read_confined
from spamnb.parallel.workers import Workers


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("count", [0, 2, 30])
def test_the_work_before_a_lost_source_is_not_lost_with_it(jobs, count):
    def batches():
        yield from range(count)
        raise ConnectionError

    results = []
    with pytest.raises(ConnectionError):
        for result in Workers(jobs).map(lambda number: (number, os.getpid()), batches()):
            results.append(result)
    assert [number for number, _ in results] == list(range(count))
    was_forked = any(process != os.getpid() for _, process in results)
    assert was_forked == (jobs == 3 and count == 30)


def test_a_worker_that_is_just_starting_leaves_ctrl_c_to_the_parent():
    script = """
import os, signal
from spamnb.parallel.workers import Workers
os.register_at_fork(after_in_child=lambda: signal.raise_signal(signal.SIGINT))
print(sum(Workers(2).map(abs, range(10))), signal.pthread_sigmask(signal.SIG_BLOCK, []))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.stdout, done.stderr) == (b"45 set()\n", b"")


def test_a_workers_document_reader_leaves_ctrl_c_to_the_parent():
    def read(data):
        signal.raise_signal(signal.SIGINT)
        yield from ()

    whole = list(Workers(2).map(lambda _: read_confined(read, b"", 5).is_whole, range(10)))
    assert whole == [True] * 10
