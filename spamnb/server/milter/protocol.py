"""The milter protocol's packets: a length of four bytes, a command of one, and its data."""

from collections.abc import Iterator, Mapping
from struct import Struct
from typing import NamedTuple

from spamnb.server.config import MAX_PACKET_BYTES

# The mail server's commands, in the order of a session.
NEGOTIATE, MACROS, CONNECT, HELO, UNKNOWN = b"O", b"D", b"C", b"H", b"U"
MAIL, RECIPIENT, DATA = b"M", b"R", b"T"
HEADER, END_OF_HEADER, BODY, END = b"L", b"N", b"B", b"E"
ABORT, QUIT, START_OVER = b"A", b"Q", b"K"

# The step that, if agreed, spares each command its reply.
_NO_REPLY = {
    CONNECT: 0x1000,
    HELO: 0x2000,
    MAIL: 0x4000,
    RECIPIENT: 0x8000,
    DATA: 0x10000,
    UNKNOWN: 0x20000,
    HEADER: 0x80,
    END_OF_HEADER: 0x40000,
    BODY: 0x80000,
}
_SKIP_END_OF_HEADER, _SKIP_UNKNOWN, _SKIP_DATA = 0x40, 0x100, 0x200
_LEADING_SPACE = 0x100000  # header values keep the space after their colon
_WANTED_STEPS = (
    sum(_NO_REPLY.values()) | _SKIP_END_OF_HEADER | _SKIP_UNKNOWN | _SKIP_DATA | _LEADING_SPACE
)
_ADD_HEADERS, _CHANGE_HEADERS = 0x01, 0x10
_OLDEST_VERSION, _NEWEST_VERSION = 2, 6

_NUMBER = Struct(">I")
_TERMS = Struct(">III")


class ProtocolError(Exception):
    """The client does not speak the protocol. The text never quotes what it sent."""


def packet(command: bytes, data: bytes = b"") -> bytes:
    return _NUMBER.pack(1 + len(data)) + command + data


CONTINUE, ACCEPT = packet(b"c"), packet(b"a")
REJECT = packet(b"y", b"550 5.7.1 This message looks like spam\0")


class Packets:
    """Cuts a stream of bytes into packets."""

    def __init__(self) -> None:
        self.unfinished = b""

    def feed(self, chunk: bytes) -> Iterator[tuple[bytes, bytes]]:
        """The command and the data of each packet that is now whole."""
        stream, start = self.unfinished + chunk, 0
        while (command_at := start + _NUMBER.size) <= len(stream):
            (length,) = _NUMBER.unpack_from(stream, start)
            if not 0 < length <= MAX_PACKET_BYTES:
                raise ProtocolError(f"a milter packet is empty or over {MAX_PACKET_BYTES} bytes")
            if command_at + length > len(stream):
                break
            start = command_at + length
            yield stream[command_at : command_at + 1], stream[command_at + 1 : start]
        self.unfinished = stream[start:]


class Terms(NamedTuple):
    """What the mail server and the milter have agreed."""

    version: int
    actions: int
    steps: int

    @classmethod
    def agree_to(cls, offer: bytes) -> "Terms":
        if len(offer) < _TERMS.size:
            raise ProtocolError("the milter offer is cut short")
        version, actions, steps = _TERMS.unpack_from(offer)
        if version < _OLDEST_VERSION:
            raise ProtocolError(f"the milter protocol must be version {_OLDEST_VERSION} or later")
        wanted_actions = _ADD_HEADERS | _CHANGE_HEADERS
        return cls(min(version, _NEWEST_VERSION), actions & wanted_actions, steps & _WANTED_STEPS)

    @property
    def space(self) -> bytes:
        """What the mail server puts between a header's colon and the value that it shows us."""
        return b"" if self.steps & _LEADING_SPACE else b" "

    def answer(self) -> bytes:
        return packet(NEGOTIATE, _TERMS.pack(*self))

    def acknowledgement(self, command: bytes) -> bytes:
        """The reply to a command that only tells us something."""
        if command not in _NO_REPLY:
            raise ProtocolError("not a milter command")
        return b"" if self.steps & _NO_REPLY[command] else CONTINUE

    def deletions(self, copies: Mapping[bytes, int]) -> bytes:
        """Remove so many fields of each name: the last first, since Postfix renumbers the rest."""
        if not self.actions & _CHANGE_HEADERS:
            return b""
        return b"".join(
            packet(b"m", _NUMBER.pack(number) + name + b"\0\0")
            for name, count in copies.items()
            for number in range(count, 0, -1)
        )

    def insertions(self, fields: Mapping[bytes, bytes]) -> bytes:
        """Put the fields at the top of the header, in their order."""
        if not self.actions & _ADD_HEADERS:
            return b""
        space = b" " if self.steps & _LEADING_SPACE else b""
        return b"".join(
            packet(b"i", _NUMBER.pack(0) + b"%s\0%s%s\0" % (name, space, value))
            for name, value in reversed(list(fields.items()))
        )


def first_string(data: bytes) -> bytes:
    return data.partition(b"\0")[0]


def macros(data: bytes) -> dict[bytes, bytes]:
    """Values by name. `{i}` and `i` are the same name."""
    strings = data.split(b"\0")
    pairs = zip(strings[::2], strings[1::2], strict=False)
    return {name.strip(b"{}"): value for name, value in pairs}
