"""Read from one client and write to it, without ever blocking.

Each step that may have to wait is a generator, which yields what it waits for to the worker's loop.
"""

import socket
from collections.abc import Generator
from contextlib import suppress
from select import POLLIN, POLLOUT
from time import monotonic
from typing import Protocol, TypeVar

Result = TypeVar("Result")
# A descriptor with the event to wait for, or None to be tried again shortly.
Wait = tuple[int, int] | None
Steps = Generator[Wait, None, Result]

_CHUNK_BYTES = 1 << 17
_DONT_WAIT = int(socket.MSG_DONTWAIT)


class Service(Protocol):
    """One protocol, as a worker sees it."""

    greeting: str
    """What the log says, before the place, when the daemon starts to listen."""

    def converse(self, connection: "Connection") -> Steps[None]:
        """Serve a client until the connection may be closed."""

    def farewell(self, reason: str) -> bytes:
        """What a client is told when it is cut off."""


class Connection:
    def __init__(self, client: socket.socket, memory: int, peers: set["Connection"]) -> None:
        """It shares `memory` bytes with the worker's other connections, its `peers`."""
        self.client, self._memory, self._peers = client, memory, peers
        self.held = 0
        """Bytes of memory, for its message or its reply."""
        self.since: float | None = monotonic()
        """When the client's turn began. None while the delay is ours."""
        self.resting = False
        """The client owes us nothing just now, and so may stay silent for long."""
        self._replied = False

    def receive(self) -> Steps[bytes]:
        """The next bytes, or none if the client has finished."""
        while True:
            try:
                return self.client.recv(_CHUNK_BYTES, _DONT_WAIT)
            except BlockingIOError:
                yield self.client.fileno(), POLLIN

    def receive_in_turn(self) -> Steps[bytes]:
        """After the other clients, so that an endless sender cannot keep the worker."""
        yield self.client.fileno(), POLLIN
        return (yield from self.receive())

    def send(self, reply: bytes) -> Steps[None]:
        self.held, self.since = len(reply), monotonic()
        self.resting, self._replied = False, True
        rest = memoryview(reply)
        while rest:
            try:
                rest = rest[self.client.send(rest, _DONT_WAIT) :]
            except BlockingIOError:
                yield self.client.fileno(), POLLOUT

    def drain(self) -> Steps[None]:
        """Closing with input unread would reset the connection, and lose our reply."""
        self.client.shutdown(socket.SHUT_WR)
        while (yield from self.receive_in_turn()):
            pass

    def cut_off(self, farewell: bytes) -> None:
        """Say why, if that takes no waiting and cannot be taken for part of a reply."""
        if not self._replied:
            with suppress(OSError):
                self.client.send(farewell, _DONT_WAIT)

    def wait_for_memory(self) -> Steps[None]:
        while not self._has_room():
            yield None

    def _has_room(self) -> bool:
        """The largest may always go on, or all could wait for each other."""
        # Messages that wait to be learned have a limit of their own, and resting clients hold
        # little. Neither may hold up others.
        peers = [peer for peer in self._peers if peer.since is not None and not peer.resting]
        if sum(peer.held for peer in peers) < self._memory:
            return True
        return self is max(peers, key=lambda peer: peer.held)
