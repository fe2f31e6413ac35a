"""Serve one mail server's connection: stamp each of its messages, or reject it."""

import os
import socket
from time import monotonic

from spamnb.scoring.log_lines import message_fields, quoted, verdict_fields
from spamnb.scoring.verdict import SPAM, Verdict, no_verdict
from spamnb.server.config import SMALL_REQUEST_BYTES, Config
from spamnb.server.connection import Connection, Steps
from spamnb.server.headers import field_names, verdict_headers
from spamnb.server.judging import Judgement, judged
from spamnb.server.milter.protocol import ACCEPT, Packets, ProtocolError
from spamnb.server.milter.session import Arrival, Decision, Session
from spamnb.server.models import Models


class Milter:
    greeting = "milter listening on"

    def __init__(self, config: Config, models: Models) -> None:
        self._config, self._models = config, models

    def converse(self, connection: Connection) -> Steps[None]:
        config = self._config
        session = Session(self._decide, field_names(config.spamassassin_headers), config.max_size)
        packets = Packets()
        is_tcp = connection.client.family != socket.AF_UNIX
        while not session.is_over and (chunk := (yield from connection.receive_in_turn())):
            try:
                reply = b"".join([session.answer(*each) for each in packets.feed(chunk)])
            except ProtocolError as error:
                config.log_fault(f"refused: {error}")
                return
            except Exception:
                yield from connection.send(ACCEPT)  # a fault of ours must not hold up the mail
                raise
            if reply:
                yield from connection.send(reply)
            elif is_tcp:
                _acknowledge_now(connection.client)
            connection.held, connection.since = session.held + len(packets.unfinished), monotonic()
            is_large = connection.held > SMALL_REQUEST_BYTES
            connection.resting = not is_large and not packets.unfinished
            if is_large:
                yield from connection.wait_for_memory()

    def farewell(self, reason: str) -> bytes:
        return b""  # the protocol has no word for it

    def _decide(self, arrival: Arrival) -> Decision:
        config, started = self._config, monotonic()
        verdict, threshold, _ = self._judged(arrival, None)
        reject = self._is_rejectable(verdict) and not self._is_spared(arrival)
        recipients = os.fsdecode(b",".join(arrival.recipients))
        config.log_message(
            f"MILTER {verdict_fields(verdict)} action={'reject' if reject else 'accept'} "
            f"{message_fields(arrival.raw, recipients, started)} queue-id={quoted(arrival.queue_id)}"
        )
        return Decision(verdict_headers(verdict, threshold, config.spamassassin_headers), reject)

    def _judged(self, arrival: Arrival, user_folder: str | None) -> Judgement:
        if not arrival.is_whole:
            self._config.log_fault(f"unsure: the message is over {self._config.max_size} bytes")
            return Judgement(no_verdict("too-large"))
        return judged(arrival.raw, self._models, user_folder, self._config.log_fault)

    def _is_rejectable(self, verdict: Verdict) -> bool:
        limit = self._config.reject_above
        return limit is not None and verdict.label == SPAM and verdict.log_odds > limit

    def _is_spared(self, arrival: Arrival) -> bool:
        """All recipients share one reply, so one whose own model wants the message decides."""
        if arrival.is_logged_in:
            return True
        if not (users := self._config.users):
            return False
        folders = {users.model_of(os.fsdecode(address)) for address in arrival.recipients}
        return any(
            self._judged(arrival, folder).verdict.label != SPAM
            for folder in folders
            if folder and os.path.exists(folder)
        )


def _acknowledge_now(client: socket.socket) -> None:
    """TCP holds a small write back until the last is acknowledged, which can take 40 ms."""
    if hasattr(socket, "TCP_QUICKACK"):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
