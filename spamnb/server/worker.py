"""One process's loop over its connections. asyncio would cost as much as scoring a message."""

import select
import socket
from time import monotonic
from typing import NamedTuple

from spamnb.server.config import BACKLOG, MAX_CONNECTIONS, MAX_REST_SECONDS, Config
from spamnb.server.connection import Connection, Service, Steps
from spamnb.server.processes import described

_TICK_SECONDS = 0.02
_SLOW_TICK_SECONDS = 0.25  # when there are only time limits to watch
_GRACE_SECONDS = 1.0  # that a client has even when others are waiting for its place


class Entrance(NamedTuple):
    listener: socket.socket
    service: Service


class _Conversation(NamedTuple):
    service: Service
    steps: Steps[None]


class Worker:
    def __init__(self, config: Config, entrances: list[Entrance], lifeline: int) -> None:
        """It stops when the `lifeline` pipe closes, as that also does if the supervisor is killed."""
        self._config, self._lifeline = config, lifeline
        self._entrances = {entrance.listener.fileno(): entrance for entrance in entrances}
        self._connections: set[Connection] = set()
        self._conversations: dict[Connection, _Conversation] = {}
        self._waiting: dict[int, Connection] = {}
        self._paused: list[Connection] = []
        self._poll = select.poll()
        self._accepting = False
        self._stopped_at: float | None = None
        self._last_accepts = BACKLOG

    def run(self) -> None:
        self._poll.register(self._lifeline, select.POLLIN)
        next_tick = 0.0
        while self._entrances or self._connections:
            self._set_accepting(len(self._connections) < MAX_CONNECTIONS)
            polled = monotonic()
            for descriptor, _ in self._poll.poll(self._milliseconds_to_sleep()):
                if descriptor in self._entrances:
                    self._accept(self._entrances[descriptor])
                elif descriptor == self._lifeline:
                    self._poll.unregister(descriptor)
                    self._stopped_at = monotonic()
                else:
                    self._poll.unregister(descriptor)
                    self._advance(self._waiting.pop(descriptor))
            if self._stopped_at is not None:
                self._wind_down()
            if polled >= next_tick:
                self._tick(polled)
                next_tick = polled + _TICK_SECONDS

    def _milliseconds_to_sleep(self) -> float | None:
        if self._paused or not self._accepting:
            return _TICK_SECONDS * 1000
        return _SLOW_TICK_SECONDS * 1000 if self._connections else None

    def _set_accepting(self, accepting: bool) -> None:
        if accepting != self._accepting:
            self._accepting = accepting
            for descriptor in self._entrances:
                self._poll.register(descriptor, select.POLLIN if accepting else 0)

    def _accept(self, entrance: Entrance) -> bool:
        try:
            client, _ = entrance.listener.accept()
        except (BlockingIOError, ConnectionError):  # another worker took it, or it has left
            return False
        connection = Connection(client, self._config.max_size, self._connections)
        self._connections.add(connection)
        service = entrance.service
        self._conversations[connection] = _Conversation(service, service.converse(connection))
        self._advance(connection)
        return True

    def _advance(self, connection: Connection) -> None:
        try:
            wait = next(self._conversations[connection].steps)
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
        self._conversations.pop(connection).steps.close()
        connection.client.close()

    def _tick(self, now: float) -> None:
        """Cut off slow clients, and try again those that wait for memory or for their turn."""
        turns = {each: now - each.since for each in self._connections if each.since is not None}
        is_full = len(self._connections) >= MAX_CONNECTIONS
        timeout = min(self._config.timeout, _GRACE_SECONDS) if is_full else self._config.timeout
        for connection, seconds in turns.items():
            limit = MAX_REST_SECONDS if connection.resting else timeout
            if seconds > limit:
                self._cut_off(connection, f"the client took over {limit:g} s")
            elif self._outstays_the_stop(connection, now):
                self._cut_off(connection, "the daemon is stopping")
        if len(self._connections) >= MAX_CONNECTIONS:
            self._make_a_place(turns)
        paused, self._paused = self._paused, []
        for connection in paused:
            if connection in self._connections:
                self._advance(connection)

    def _outstays_the_stop(self, connection: Connection, now: float) -> bool:
        """A resting client may never leave by itself. It has time to finish a message it has begun."""
        if self._stopped_at is None or not connection.resting:
            return False
        limit = self._config.timeout if connection.held else _GRACE_SECONDS
        return now - self._stopped_at > limit

    def _make_a_place(self, turns: dict[Connection, float]) -> None:
        """If a new client is waiting, it replaces the one that has rested longest."""
        rested = [each for each, seconds in turns.items() if seconds > _GRACE_SECONDS]
        if rested and select.select(list(self._entrances), [], [], 0)[0]:
            self._cut_off(max(rested, key=turns.__getitem__), "too many connections are idle")

    def _cut_off(self, connection: Connection, reason: str) -> None:
        self._config.log_fault(f"refused: {reason}")
        if self._waiting.pop(connection.client.fileno(), None):
            self._poll.unregister(connection.client)
        connection.cut_off(self._conversations[connection].service.farewell(reason))
        self._close(connection)

    def _wind_down(self) -> None:
        """Clients that have connected are owed a reply, also those still in the kernel's queue."""
        for descriptor, entrance in list(self._entrances.items()):
            while len(self._connections) < MAX_CONNECTIONS:
                if self._last_accepts <= 0 or not self._accept(entrance):
                    self._poll.unregister(descriptor)
                    self._entrances.pop(descriptor).listener.close()
                    break
                self._last_accepts -= 1
