"""Text to lower-case words. ASCII takes three bytes operations; the rest goes to `folding`."""

from collections.abc import Iterable
from itertools import compress, count
from operator import not_

_LOWER, _UPPER, _DIGITS = bytes(range(97, 123)), bytes(range(65, 91)), b"0123456789"
_CONTROLS = bytes([*range(32), 127])
# These take no room on a screen, so they do not end a word.
_UNSEEN = _CONTROLS.translate(None, b"\t\n\v\f\r\x1b")
_NO_BREAK_SPACE = "\xa0".encode()
_GAPS = bytes(range(128)).translate(None, _LOWER + _UPPER + _DIGITS)
_TO_WORDS = bytes.maketrans(_UPPER + _GAPS, _LOWER + b" " * len(_GAPS))
_TO_SHAPES = bytes.maketrans(_UPPER + _DIGITS + _CONTROLS, b"A" * 26 + b"0" * 10 + b" " * 33)
# ">" is left out because mbox files put it before "From".
_NOT_IN_SHAPES = _LOWER + b">" + bytes(range(128, 256))


def split_words(text: str) -> list[bytes]:
    data = text.encode(errors="replace").translate(_TO_WORDS, _UNSEEN)
    # HTML is full of no-break spaces, which are often all that it has outside ASCII.
    if data.isascii() or (data := data.replace(_NO_BREAK_SPACE, b" ")).isascii():
        return data.split()
    from spamnb.features.folding import fold

    chunks, words, done = data.split(), [], 0
    for place in compress(count(), map(not_, map(bytes.isascii, chunks))):
        words += chunks[done:place]
        words += fold(chunks[place])
        done = place + 1
    return words + chunks[done:]


def shapes(text: str) -> bytes:
    """What is left without small letters: "FREE offer, $9.99!" gives "AAAA , $0.00!"."""
    return text.encode(errors="replace").translate(_TO_SHAPES, _NOT_IN_SHAPES)


def prefixed(prefix: bytes, words: Iterable[bytes]) -> list[bytes]:
    return [prefix + word for word in words]


def as_token(word: str) -> str:
    """A token as the user may type it. Only tokens with a prefix have capitals."""
    return word if ":" in word else word.lower()
