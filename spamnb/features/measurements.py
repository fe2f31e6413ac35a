"""Numbers that describe a message as a whole."""

from spamnb.mail.message import Message

AMOUNTS = (
    "size",
    "words",
    "subject-length",
    "capitals-per-mille",
    "digits-per-mille",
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
    message: Message, *, title: str, sample: str, shapes: bytes, words: int, links: int, hops: int
) -> Measurements:
    """In the order of NAMES. `shapes` are those of `sample`, the start of the text."""
    hour = message.header("date").partition(":")[0][-2:].strip()
    return (
        message.size,
        words,
        len(title),
        1000 * shapes.count(b"A") // (len(sample) + 1),
        1000 * shapes.count(b"0") // (len(sample) + 1),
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


class _BinNames(dict[tuple[str, int], bytes]):
    def __missing__(self, key: tuple[str, int]) -> bytes:
        name, bits = key
        low, high = (1 << bits) >> 1, (1 << bits) - 1
        token = self[key] = f"{name}:{low}{f'-{high}' if high > low else ''}".encode()
        return token


_BIN_NAMES = _BinNames()


def measurement_tokens(measurements: Measurements) -> list[bytes]:
    return [_BIN_NAMES[key] for key in zip(AMOUNTS, binned(measurements), strict=False)]
