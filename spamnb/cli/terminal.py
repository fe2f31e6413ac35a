"""Write results and messages so that mail's text and file names stay text."""

import os
from contextlib import suppress

# Our own buffer: under PYTHONUNBUFFERED, Python's may write less than it is given.
_output = None
_COLOURS = {"spam": "31", "ham": "32", "unsure": "33"}


def printable(text: str) -> str:
    """Control characters, and bytes that were not UTF-8, as backslash escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def write(data: bytes) -> None:
    global _output
    if _output is None:
        _output = open(1, "wb", buffering=1 << 16, closefd=False)  # noqa: SIM115
    _output.write(data)


def flush() -> None:
    if _output is not None:
        _output.flush()


def say(line: str = "") -> None:
    """One line of results. The caller makes anything from outside `printable`."""
    write(line.encode() + b"\n")


def warn(message: str) -> None:
    with suppress(OSError):
        flush()
    with suppress(OSError):
        os.write(2, f"spamnb: {printable(message)}\n".encode())


def has_colour() -> bool:
    return os.isatty(1) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def coloured(text: str, verdict: str) -> str:
    """In the verdict's colour, on a terminal."""
    return (
        f"\x1b[{_COLOURS[verdict]}m{text}\x1b[0m" if verdict in _COLOURS and has_colour() else text
    )


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def by_class(messages: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in messages.items())
