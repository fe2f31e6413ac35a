"""Take one connection from its request to its reply and its line in the log."""

import gc
import os
from collections.abc import Callable
from contextlib import suppress
from select import POLLIN
from time import monotonic

from spamnb.scoring.log_lines import message_fields, quoted, verdict_fields
from spamnb.server.config import MAX_OPEN_TELLS, MAX_RUNNING_TELLS, Config
from spamnb.server.connection import Connection, Steps
from spamnb.server.models import Models
from spamnb.server.processes import fork
from spamnb.server.spamd import access
from spamnb.server.spamd.protocol import PONG, Refusal, Request
from spamnb.server.spamd.reading import read_head, read_message
from spamnb.server.spamd.scoring import score
from spamnb.server.spamd.telling import lesson_of, tell


class Spamd:
    greeting = "listening on"

    def __init__(self, config: Config, models: Models) -> None:
        self._config, self._models = config, models
        self._tells: list[Connection] = []

    def converse(self, connection: Connection) -> Steps[None]:
        try:
            yield from self._answer(connection)
            return
        except Refusal as refusal:
            reply, reason = refusal.reply, str(refusal)
        # Outside the handler, whose traceback holds the message.
        self._config.log_fault(f"refused: {reason}")
        yield from connection.send(reply)
        yield from connection.drain()

    def farewell(self, reason: str) -> bytes:
        return Refusal(os.EX_TEMPFAIL, reason).reply

    def _answer(self, connection: Connection) -> Steps[None]:
        config = self._config
        request, start = yield from read_head(connection)
        if request is None or request.verb == "SKIP":
            return
        if request.verb == "PING":
            yield from connection.send(PONG)
            return
        raw = yield from read_message(connection, request, start, config.max_size)
        started, user = monotonic(), request.user
        if request.verb == "TELL":
            reply, outcome = yield from self._tell(connection, request, raw)
        else:
            folder = access.usable_folder(config, connection.client, user)
            reply, verdict = score(request, raw, config, self._models, folder)
            outcome = verdict_fields(verdict)
        line = f"{request.verb} {outcome} {message_fields(raw, user, started)}"
        del raw  # a slow reader holds only its reply
        yield from connection.send(reply)
        connection.client.close()  # first, so that the client does not wait for the log
        config.log_message(line)

    def _tell(
        self, connection: Connection, request: Request, raw: bytes
    ) -> Steps[tuple[bytes, str]]:
        folder = access.teachable_folder(self._config, connection.client, request.user)
        label = lesson_of(request)
        others_hold = sum(other.held for other in self._tells)
        # Waiting lessons must leave connections and memory for mail that is being delivered.
        if len(self._tells) >= MAX_OPEN_TELLS or others_hold > self._config.max_size // 2:
            raise Refusal(os.EX_TEMPFAIL, "too many messages are waiting to be learned")
        self._tells.append(connection)
        try:
            while connection not in self._tells[:MAX_RUNNING_TELLS]:
                yield None
            reply = yield from self._aside(lambda: tell(self._config, folder, label, raw))
        finally:
            self._tells.remove(connection)
        lesson = f"learn={quoted(label)}" if label else "forget"
        return reply, f"{lesson} changed={'yes' if b'Did' in reply else 'no'}"

    def _aside(self, work: Callable[[], bytes]) -> Steps[bytes]:
        """In a process of its own, so that a lock or a refit stalls nobody and leaves no memory."""
        reader, writer = os.pipe()

        def child() -> None:
            gc.freeze()  # or collecting an old file could close a descriptor that is in new use
            os.closerange(3, writer)  # other clients wait for their sockets to close
            os.closerange(writer + 1, max(map(int, os.listdir("/dev/fd"))) + 1)
            reply = work()
            with suppress(BrokenPipeError):
                os.write(writer, reply)

        with open(reader, "rb") as pipe:
            try:
                pid = fork(child, self._config.log_fault)
            finally:
                os.close(writer)
            yield reader, POLLIN
            reply = pipe.read()
        os.waitpid(pid, 0)
        if not reply:
            raise Refusal(os.EX_SOFTWARE, "learning stopped part-way")
        return reply
