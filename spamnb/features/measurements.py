"""Numbers that describe a message as a whole."""

from collections.abc import Iterable

from spamnb.mail.message import Message

AMOUNTS = (
    "size",
    "words",
    "subject-length",
    "capitals-per-100-words",
    "digits-per-100-words",
    "exclamations",
    "links",
    "images",
    "attachments",
    "recipients",
    "hops",
)
NOMINALS = ("hour", "html", "reply")
NAMES = AMOUNTS + NOMINALS
_NO_HOUR = 24

Measurements = tuple[int, ...]


def measure(
    message: Message, shapes: bytes, *, size: int, words: int, links: int, hops: int
) -> Measurements:
    """In the order of NAMES. `shapes` are those of the text."""
    hour = message.header("date").partition(":")[0][-2:].strip()
    return (
        size,
        words,
        len(message.subject),
        100 * shapes.count(b"A") // (words or 1),
        100 * shapes.count(b"0") // (words or 1),
        shapes.count(b"!"),
        links,
        len(message.images),
        len(message.filenames),
        message.header("to").count("@") + message.header("cc").count("@"),
        hops,
        min(int(hour), _NO_HOUR) if hour.isdecimal() else _NO_HOUR,
        "text/html" in message.parts,
        "in-reply-to" in message.headers or "references" in message.headers,
    )


def binned(measurements: Measurements) -> list[int]:
    """Amounts by powers of two, and nominal values as they are."""
    amounts, nominals = measurements[: len(AMOUNTS)], measurements[len(AMOUNTS) :]
    return [*map(int.bit_length, amounts), *nominals]


class _BinTokens(dict[int, bytes]):
    """One amount's tokens, by the number of bits in its value."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __missing__(self, bits: int) -> bytes:
        low, high = (1 << bits) >> 1, (1 << bits) - 1
        token = self[bits] = f"{self._name}:{low}{f'-{high}' if high > low else ''}".encode()
        return token


_BIN_TOKENS = list(map(_BinTokens, AMOUNTS))


def measurement_tokens(measurements: Measurements) -> Iterable[bytes]:
    return map(dict.__getitem__, _BIN_TOKENS, binned(measurements))
