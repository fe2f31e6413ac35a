"""Start the workers, replace any that dies, and let them finish when told to stop."""

import gc
import os
import signal
import socket
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

from spamnb.server.config import Config
from spamnb.server.connection import Service
from spamnb.server.models import Models
from spamnb.server.processes import fork
from spamnb.server.warm_up import warm_up
from spamnb.server.worker import Entrance, Worker

_STOPS = {signal.SIGTERM, signal.SIGINT}
# SIGHUP asks other daemons to reload, which this one does unasked.
_SIGNALS = {*_STOPS, signal.SIGHUP, signal.SIGCHLD}
_RESTART_PAUSE_SECONDS = 0.2

Opener = Callable[[], AbstractContextManager[socket.socket]]
Protocol = Callable[[Config, Models], Service]


def serve(config: Config, places: list[tuple[Protocol, Opener]], workers: int) -> None:
    """Speak each protocol on the socket that its opener gives, until told to stop."""
    models = Models(config.model)
    models.load_site()
    warm_up(models)
    services = {protocol: protocol(config, models) for protocol, _ in places}
    gc.freeze()  # so that the workers go on sharing these pages
    signal.signal(signal.SIGCHLD, lambda *_: None)  # some systems discard it otherwise
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    lifeline, held_end = os.pipe()
    running: set[int] = set()

    def work() -> None:
        os.close(held_end)
        # A terminal and systemd signal every process, but only the supervisor acts on it.
        for number in (*_STOPS, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        warm_up(models)
        Worker(config, entrances, lifeline).run()

    with ExitStack() as stack:
        entrances = [
            Entrance(stack.enter_context(opener()), services[protocol])
            for protocol, opener in places
        ]
        for listener, service in entrances:
            listener.setblocking(False)
            config.log_message(f"{service.greeting} {_place(listener)}")
        while True:
            running.update([fork(work, config.log_fault) for _ in range(workers - len(running))])
            if signal.sigwait(_SIGNALS) in _STOPS:
                break
            running = {pid for pid in running if _is_alive(pid, config)}
            time.sleep(_RESTART_PAUSE_SECONDS)
    os.close(held_end)
    for pid in running:
        os.waitpid(pid, 0)


def _is_alive(pid: int, config: Config) -> bool:
    ended, status = os.waitpid(pid, os.WNOHANG)
    if ended:
        code = os.waitstatus_to_exitcode(status)
        config.log_fault(f"worker {pid} ended with status {code}; starting another")
    return not ended


def _place(listener: socket.socket) -> str:
    name = listener.getsockname()
    return name if isinstance(name, str) else f"{name[0]} port {name[1]}"
