"""Follow one mail server's commands, and put each message together as it will be delivered."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from spamnb.server.config import MAX_RECIPIENTS
from spamnb.server.milter import protocol
from spamnb.server.milter.protocol import ProtocolError, Terms, first_string

_LONGEST_NAME = 255  # of a host, or a mail address
# What Postfix writes as "?" in a Received line, where it could pass for that line's own syntax.
_NOT_IN_A_GREETING = re.compile(rb'[^!-~]|[<>()\\";@]')


class Arrival(NamedTuple):
    """A whole message, with what SMTP said of it."""

    raw: bytes
    is_whole: bool
    """False if it was too large to keep."""
    recipients: list[bytes]
    queue_id: bytes
    is_logged_in: bool


class Decision(NamedTuple):
    fields: Mapping[bytes, bytes]
    reject: bool


class _Client:
    """The SMTP client, and the server that it has reached."""

    def __init__(self) -> None:
        self.greeting = self.name = self.address = self.server = b""

    def connected(self, data: bytes) -> None:
        """`data` is a name, a letter for the kind of address, two bytes of port, and the address."""
        name, _, place = data.partition(b"\0")
        self.name = b"" if name.startswith(b"[") else name[:_LONGEST_NAME]
        self.address = first_string(place[3:])[:_LONGEST_NAME]
        if place.startswith(b"6"):
            self.address = b"IPv6:" + self.address.removeprefix(b"IPv6:")

    def received_line(self) -> bytes:
        """All that gives tokens of the server's own line, which a milter is never shown."""
        name = self.name or b"unknown"
        words = (self.greeting or name, name, self.address or b"unknown", self.server or b"unknown")
        safe = tuple(_NOT_IN_A_GREETING.sub(b"?", word) for word in words)
        return b"Received: from %s (%s [%s])\n\tby %s with ESMTP\n" % safe


class _Mail:
    """One message, as far as it has come."""

    def __init__(self) -> None:
        self.header, self.body = bytearray(), bytearray()
        self.is_begun = self.is_logged_in = False
        self.is_whole = True
        self.recipients: list[bytes] = []
        self.queue_id = b""
        self.forged: dict[bytes, int] = {}


class Session:
    def __init__(
        self, decide: Callable[[Arrival], Decision], our_fields: Collection[bytes], max_size: int
    ) -> None:
        self._decide, self._max_size = decide, max_size
        self._our_fields = {name.lower(): name for name in our_fields}
        self._terms: Terms | None = None
        self._client, self._mail = _Client(), _Mail()
        self.is_over = False

    @property
    def held(self) -> int:
        """Bytes of the message so far; at least 1 once a message has begun."""
        mail = self._mail
        return max(len(mail.header) + len(mail.body), int(mail.is_begun))

    def answer(self, command: bytes, data: bytes) -> bytes:
        """The reply to one packet, which for most is none."""
        if command == protocol.NEGOTIATE:
            self._terms = Terms.agree_to(data)
            return self._terms.answer()
        if (terms := self._terms) is None:
            raise ProtocolError("a milter session must start by negotiating")
        match command:
            case protocol.HEADER:
                self._add_field(data, terms)
            case protocol.MACROS:
                self._note_macros(data[:1], protocol.macros(data[1:]))
                return b""
            case protocol.BODY:
                self._keep(self._mail.body, data)
            case protocol.END:
                self._keep(self._mail.body, data)
                return self._finish(terms)
            case protocol.ABORT:
                self._mail = _Mail()
                return b""
            case protocol.QUIT | protocol.START_OVER:
                self._client, self._mail = _Client(), _Mail()
                self.is_over = command == protocol.QUIT
                return b""
            case protocol.CONNECT:
                self._client.connected(data)
            case protocol.HELO:
                self._client.greeting = first_string(data)[:_LONGEST_NAME]
            case protocol.MAIL:
                self._begin_mail()
            case protocol.RECIPIENT if len(self._mail.recipients) < MAX_RECIPIENTS:
                self._mail.recipients.append(first_string(data).strip(b"<>")[:_LONGEST_NAME])
        return terms.acknowledgement(command)

    def _note_macros(self, coming: bytes, macros: dict[bytes, bytes]) -> None:
        """Macros come before the command that they belong to."""
        if coming == protocol.MAIL:
            self._mail = _Mail()
        self._client.server = macros.get(b"j", self._client.server)[:_LONGEST_NAME]
        self._mail.queue_id = macros.get(b"i", self._mail.queue_id)[:_LONGEST_NAME]
        self._mail.is_logged_in |= bool(macros.get(b"auth_authen"))

    def _begin_mail(self) -> None:
        if self._mail.is_begun:  # the last one was given up without an abort
            self._mail = _Mail()
        self._mail.is_begun = True

    def _add_field(self, data: bytes, terms: Terms) -> None:
        name, _, value = data.partition(b"\0")
        if ours := self._our_fields.get(name.rstrip().lower()):
            self._mail.forged[ours] = self._mail.forged.get(ours, 0) + 1
        else:
            self._keep(self._mail.header, b"%s:%s%s\n" % (name, terms.space, first_string(value)))

    def _keep(self, part: bytearray, data: bytes) -> None:
        mail = self._mail
        mail.is_whole &= len(mail.header) + len(mail.body) + len(data) <= self._max_size
        if mail.is_whole:
            part += data
        else:
            mail.body.clear()

    def _finish(self, terms: Terms) -> bytes:
        mail, self._mail = self._mail, _Mail()
        raw = b"".join((self._client.received_line(), mail.header, b"\n", mail.body))
        mail.body.clear()
        raw = raw.replace(b"\r\n", b"\n")  # as a mailbox stores it
        arrival = Arrival(raw, mail.is_whole, mail.recipients, mail.queue_id, mail.is_logged_in)
        decision = self._decide(arrival)
        if decision.reject:
            return protocol.REJECT
        return terms.deletions(mail.forged) + terms.insertions(decision.fields) + protocol.ACCEPT
