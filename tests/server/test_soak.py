"""Many clients, while `spamnb train` keeps switching the model between two states."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from spamnb.mail.stamp import stamp
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import HEADER
from tests.server.daemon import body_of, eventually, megabytes, request
from tests.support import SAMPLE, spamnb

CLIENTS = 50
ROUNDS = 10
ALPHAS = (0.2, 0.9)


@pytest.mark.parametrize("messages", [2_000, pytest.param(100_000, marks=pytest.mark.soak)])
def test_every_reply_is_right_and_memory_is_flat(serve, model, tmp_path, messages):
    def train(alpha):
        spamnb("train", SAMPLE, "--alpha", alpha, "--model", model)

    scorers = []
    for alpha in ALPHAS:
        train(alpha)
        scorers.append(Scorer.open(str(shutil.copytree(model, tmp_path / str(alpha)))))
    samples = [path.read_bytes() for path in sorted(SAMPLE.glob("*/*.eml"))]
    daemon = serve(model, "--workers", 2)
    eventually(lambda: len(daemon.workers) == 2)
    workers, finished, trainings = daemon.workers, threading.Event(), []

    def retrain():
        while not finished.is_set():
            train(ALPHAS[len(trainings) % 2])
            trainings.append(True)

    def state_that_answered(number):
        # A word of its own exposes a reply sent to the wrong client, and feeds any cache.
        raw = samples[number % len(samples)] + f"\nword{number}x\n".encode()
        right = [stamp(raw, HEADER, scorer.score(raw).header_value()) for scorer in scorers]
        return right.index(body_of(daemon.ask(request("PROCESS", raw))))

    states, memory = [], []
    with ThreadPoolExecutor(1) as background, ThreadPoolExecutor(CLIENTS) as clients:
        trainer = background.submit(retrain)
        try:
            for number in range(ROUNDS):
                if number == ROUNDS // 2:  # so that even a short run meets both states
                    eventually(lambda: trainings or trainer.done())
                states += clients.map(state_that_answered, range(number, messages, ROUNDS))
                memory.append(sum(map(megabytes, workers)))
        finally:
            finished.set()
        trainer.result()
    print(f"{len(states)} replies, {len(trainings)} trainings, MB: {[round(m, 1) for m in memory]}")
    assert daemon.workers == workers
    assert daemon.stop() == 0
    assert len(states) == daemon.log.count("PROCESS verdict=") == messages
    assert set(states) == {0, 1}
    assert max(memory) - memory[1] < 8
