"""One process's loop over its connections. asyncio would cost as much as scoring a message."""

import os
import select
import socket
from time import monotonic

from spamnb.server.config import BACKLOG, MAX_CONNECTIONS, Config
from spamnb.server.connection import Connection, Steps
from spamnb.server.processes import described
from spamnb.server.spamd.protocol import Refusal
from spamnb.server.spamd.service import Service

_TICK_SECONDS = 0.02
_GRACE_SECONDS = 1.0  # that a client has even when others are waiting for its place


class Worker:
    def __init__(self, config: Config, listeners: list[socket.socket], lifeline: int) -> None:
        """It stops when the `lifeline` pipe closes, as that also does if the supervisor is killed."""
        self._config, self._service, self._lifeline = config, Service(config), lifeline
        self._listeners = {listener.fileno(): listener for listener in listeners}
        self._connections: set[Connection] = set()
        self._steps: dict[Connection, Steps[None]] = {}
        self._waiting: dict[int, Connection] = {}
        self._paused: list[Connection] = []
        self._poll = select.poll()
        self._accepting = False
        self._accepts_left: int | None = None

    def run(self) -> None:
        self._poll.register(self._lifeline, select.POLLIN)
        next_tick = 0.0
        while self._listeners or self._connections:
            self._set_accepting(len(self._connections) < MAX_CONNECTIONS)
            polled = monotonic()
            ready = self._poll.poll(_TICK_SECONDS * 1000 if self._connections else None)
            for descriptor, _ in ready:
                if descriptor in self._listeners:
                    self._accept(self._listeners[descriptor])
                elif descriptor == self._lifeline:
                    self._poll.unregister(descriptor)
                    self._accepts_left = BACKLOG
                else:
                    self._poll.unregister(descriptor)
                    self._advance(self._waiting.pop(descriptor))
            if self._accepts_left is not None:
                self._wind_down(self._accepts_left)
            if polled >= next_tick:
                self._tick(polled)
                next_tick = polled + _TICK_SECONDS

    def _set_accepting(self, accepting: bool) -> None:
        if accepting != self._accepting:
            self._accepting = accepting
            for descriptor in self._listeners:
                self._poll.register(descriptor, select.POLLIN if accepting else 0)

    def _accept(self, listener: socket.socket) -> bool:
        try:
            client, _ = listener.accept()
        except (BlockingIOError, ConnectionError):  # another worker took it, or it has left
            return False
        connection = Connection(client, self._config, self._connections)
        self._connections.add(connection)
        self._steps[connection] = self._service.converse(connection)
        self._advance(connection)
        return True

    def _advance(self, connection: Connection) -> None:
        try:
            wait = next(self._steps[connection])
        except StopIteration:
            self._close(connection)
        except Exception as error:
            self._config.log_fault(f"connection dropped: {described(error)}")
            self._close(connection)
        else:
            if wait is None:
                self._paused.append(connection)
            else:
                self._waiting[wait[0]] = connection
                self._poll.register(*wait)

    def _close(self, connection: Connection) -> None:
        self._connections.remove(connection)
        self._steps.pop(connection).close()
        connection.client.close()

    def _tick(self, now: float) -> None:
        """Cut off slow clients, and try again those that wait for memory or for their turn."""
        turns = {each: now - each.since for each in self._connections if each.since is not None}
        limit = self._config.timeout
        if len(self._connections) >= MAX_CONNECTIONS:
            limit = min(limit, _GRACE_SECONDS)
        for connection in [each for each, seconds in turns.items() if seconds > limit]:
            self._cut_off(connection, Refusal(os.EX_TEMPFAIL, f"the client took over {limit:g} s"))
        paused, self._paused = self._paused, []
        for connection in paused:
            if connection in self._connections:
                self._advance(connection)

    def _cut_off(self, connection: Connection, refusal: Refusal) -> None:
        self._config.log_fault(f"refused: {refusal}")
        if self._waiting.pop(connection.client.fileno(), None):
            self._poll.unregister(connection.client)
        connection.cut_off(refusal)
        self._close(connection)

    def _wind_down(self, accepts_left: int) -> None:
        """Clients that have connected are owed a reply, also those still in the kernel's queue."""
        for descriptor, listener in list(self._listeners.items()):
            while len(self._connections) < MAX_CONNECTIONS:
                if accepts_left <= 0 or not self._accept(listener):
                    self._poll.unregister(descriptor)
                    self._listeners.pop(descriptor).close()
                    break
                accepts_left -= 1
        self._accepts_left = accepts_left
