"""A mail server's side of the milter protocol, written apart from the daemon's side."""

import re
import socket
import struct
from typing import NamedTuple

from tests.server.daemon import connect

POSTFIX_OFFER = (6, 0x1FF, 0x1FFFFF)
_NO_REPLY = dict(
    zip(
        (b"C", b"H", b"M", b"R", b"L", b"B"),
        (0x1000, 0x2000, 0x4000, 0x8000, 0x80, 0x80000),
        strict=True,
    )
)
_LEADING_SPACE = 0x100000


def packet(command, data=b""):
    return struct.pack(">I", len(data) + 1) + command + data


def offer(terms=POSTFIX_OFFER):
    return packet(b"O", struct.pack(">III", *terms))


def fields_of(raw):
    header = raw.partition(b"\n\n")[0]
    return [tuple(field.split(b":", 1)) for field in re.split(rb"\n(?![ \t])", header)]


class Outcome(NamedTuple):
    reply: bytes
    """`a` to accept, or `y` and the words of a rejection."""
    fields: list
    """The header, after the milter's edits."""

    def values(self, name=b"X-Spamnb"):
        return [value for found, value in self.fields if found.lower() == name.lower()]

    @property
    def rejected(self):
        assert self.reply == b"a" or self.reply.startswith(b"y550 5.7.1 ")
        return self.reply != b"a"


class MailServer:
    def __init__(self, place, terms=POSTFIX_OFFER, client=(b"mx.example.net", b"4", b"192.0.2.7")):
        self.socket = connect(place, offer(terms))
        self.terms = struct.unpack(">III", self._read()[1:])
        name, family, address = client
        self.tell(b"D", b"Cj\0mail.example\0")
        self.tell(b"C", name + b"\0" + family + b"\0\x19" + address + b"\0")
        self.tell(b"H", b"client.example\0")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def tell(self, command, data=b""):
        self.socket.sendall(packet(command, data))
        if command in _NO_REPLY and not self.terms[2] & _NO_REPLY[command]:
            assert self._read() == b"c"

    def begin(self, raw, recipients=(b"user@example.com",), login=b""):
        """All but the end of the message."""
        self.tell(b"D", b"M{auth_authen}\0" + login + b"\0")
        self.tell(b"M", b"<sender@example.net>\0")
        for address in recipients:
            self.tell(b"R", b"<" + address + b">\0")
        self._fields = fields_of(raw)
        for name, value in self._fields:
            shown = value if self.terms[2] & _LEADING_SPACE else value.removeprefix(b" ")
            self.tell(b"L", name + b"\0" + shown + b"\0")
        body = raw.partition(b"\n\n")[2].replace(b"\n", b"\r\n")
        for at in range(0, len(body), 65_535):
            self.tell(b"B", body[at : at + 65_535])

    def end(self):
        self.tell(b"D", b"Ei\0QUEUE1\0")
        self.tell(b"E")
        while (reply := self._read())[:1] in (b"i", b"m"):
            self._edit(reply[:1], int.from_bytes(reply[1:5]), *reply[5:-1].split(b"\0"))
        return Outcome(reply, self._fields)

    def send(self, raw, **envelope):
        self.begin(raw, **envelope)
        return self.end()

    def _edit(self, action, index, name, value):
        fields = self._fields
        if action == b"i":
            fields.insert(index, (name, value if self.terms[2] & _LEADING_SPACE else b" " + value))
        else:
            assert (index > 0, value) == (True, b"")
            places = [at for at, field in enumerate(fields) if field[0].lower() == name.lower()]
            del fields[places[index - 1]]

    def _read(self):
        return self._exactly(int.from_bytes(self._exactly(4)))

    def _exactly(self, size):
        data = b""
        while len(data) < size:
            chunk = self.socket.recv(size - len(data), socket.MSG_WAITALL)
            assert chunk, "the milter hung up"
            data += chunk
        return data
