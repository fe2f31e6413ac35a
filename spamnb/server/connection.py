"""Read a request from one client and write its reply, without ever blocking.

Each step that may have to wait is a generator, which yields what it waits for to the worker's loop.
"""

import os
import socket
from collections.abc import Generator
from contextlib import suppress
from select import POLLIN, POLLOUT
from time import monotonic
from typing import TypeVar

from spamnb.server.config import MAX_HEAD_BYTES, SMALL_REQUEST_BYTES, Config
from spamnb.server.spamd.protocol import (
    END_OF_HEAD,
    Refusal,
    Request,
    check_size,
    decompressed,
    parse_head,
)

Result = TypeVar("Result")
# A descriptor with the event to wait for, or None to be tried again shortly.
Wait = tuple[int, int] | None
Steps = Generator[Wait, None, Result]

_CHUNK_BYTES = 1 << 16
_DONT_WAIT = int(socket.MSG_DONTWAIT)


class Connection:
    def __init__(self, client: socket.socket, config: Config, peers: set["Connection"]) -> None:
        self.client, self._config, self._peers = client, config, peers
        self.held = 0
        """Bytes of memory, for its message or its reply."""
        self.since: float | None = monotonic()
        """When the client's turn began. None while the delay is ours."""
        self._unread = b""
        self._replying = False

    def read_head(self) -> Steps[Request | None]:
        """None if the client left without a word, as a check that the port is open does."""
        data = b""
        while not (end := END_OF_HEAD.search(data, 0, MAX_HEAD_BYTES)):
            if len(data) >= MAX_HEAD_BYTES:
                raise Refusal(os.EX_PROTOCOL, f"the headers are over {MAX_HEAD_BYTES} bytes")
            if chunk := (yield from self._receive()):
                data += chunk
            elif data:
                return parse_head(data.rstrip())
            else:
                return None
        self._unread = data[end.end() :]
        return parse_head(data[: end.start()])

    def read_message(self, request: Request) -> Steps[bytes]:
        limit = self._config.max_size
        check_size(request.length or 0, limit)
        body = bytearray(self._unread)
        while len(body) < (limit + 1 if request.length is None else request.length):
            self.held = len(body)
            while self.held > SMALL_REQUEST_BYTES and not self._has_room():
                yield None
            if not (chunk := (yield from self._receive())):
                break
            body += chunk
        if request.length is not None:
            if len(body) < request.length or body[request.length :].strip():
                raise Refusal(os.EX_PROTOCOL, "the message does not match its Content-length")
            del body[request.length :]
        self.held = len(body)
        check_size(len(body), limit)
        # Inflating adds to what is held, and so waits for room as reading does.
        while b"compress" in request.headers and not self._has_room():
            yield None
        raw = decompressed(request, bytes(body), limit)
        self.held, self.since = len(raw), None
        return raw

    def send(self, reply: bytes) -> Steps[None]:
        self.held, self.since = len(reply), monotonic()
        self._replying = True
        rest = memoryview(reply)
        while rest:
            try:
                rest = rest[self.client.send(rest, _DONT_WAIT) :]
            except BlockingIOError:
                yield self.client.fileno(), POLLOUT

    def drain(self) -> Steps[None]:
        """Closing with input unread would reset the connection, and lose our reply."""
        self.client.shutdown(socket.SHUT_WR)
        while (yield from self._receive()):
            yield self.client.fileno(), POLLIN  # an endless sender must not keep the worker

    def cut_off(self, refusal: Refusal) -> None:
        """Say why, if that takes no waiting and cannot be taken for part of a reply."""
        if not self._replying:
            with suppress(OSError):
                self.client.send(refusal.reply, _DONT_WAIT)

    def _receive(self) -> Steps[bytes]:
        while True:
            try:
                return self.client.recv(_CHUNK_BYTES, _DONT_WAIT)
            except BlockingIOError:
                yield self.client.fileno(), POLLIN

    def _has_room(self) -> bool:
        """The largest may always go on, or all could wait for each other."""
        # Messages that wait to be learned have a limit of their own, and must not hold up others.
        peers = [peer for peer in self._peers if peer.since is not None]
        if sum(peer.held for peer in peers) < self._config.max_size:
            return True
        return self is max(peers, key=lambda peer: peer.held)
