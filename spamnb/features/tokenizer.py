"""A message's bag of tokens. Delivery, training and bulk work all come through `tokenize`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from spamnb.features import headers, salad
from spamnb.features.domains import domain_tokens, link_hosts, written_host_tokens
from spamnb.features.measurements import Measurements, measure, measurement_tokens
from spamnb.features.sender import sender_tokens
from spamnb.features.words import prefixed, shapes, split_words
from spamnb.mail.message import Message

# Raise this when a message's tokens change: `train` then reads again the mail it can still find.
VERSION = 2

FIRST_WORDS, LAST_WORDS = 500, 100
_MAX_CHARACTERS = 16_000
_MAX_SHAPES = 100
# Characters that show nothing. Newsletters pad their preview line with them, and thousands would
# crowd out the text. One alone is kept, as it may be a disguise.
_BLANK = r"\xad\u034f\u180e\u200b-\u200f\u2060-\u2064\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0"
_BLANK_RUN = rf"([{_BLANK}])[{_BLANK}]*+(?:(\s)[\s{_BLANK}]*+)?"


class Bag(NamedTuple):
    """Tokens are UTF-8 with no white space or control characters."""

    marks: list[bytes]
    """Tokens with a prefix, from the header, the links and the form of the message."""
    words: list[bytes]
    """The text, in order."""
    measurements: Measurements
    doubtful: Sequence[bytes] = ()
    """Text that only some readers see or reach. It is not learned, and counts only towards spam."""
    hidden: Sequence[bytes] = ()
    """The same for text that no reader is thought to see."""

    def tokens(self) -> list[bytes]:
        return self.marks + self.words

    def packed(self) -> bytes:
        """A line each for marks, words and measurements, and two more if any text is unsure."""
        numbers = b"%d " * len(self.measurements) % self.measurements
        lines = [b" ".join(self.marks), b" ".join(self.words), numbers[:-1]]
        if self.doubtful or self.hidden:
            lines += b" ".join(self.doubtful), b" ".join(self.hidden)
        return b"\n".join(lines)

    @classmethod
    def unpack(cls, packed: bytes) -> "Bag":
        marks, words, numbers, *unsure = map(bytes.split, packed.split(b"\n"))
        return cls(marks, words, tuple(map(int, numbers)), *unsure)


def tokenize(message: Message) -> Bag:
    text = _bounded("\n".join(message.texts))
    words, size = split_words(text), message.size
    doubtful, hidden = ((), ()) if message.shown_only else _unsure_tokens(message)
    if unpadded := len(words) >= salad.LEAST_WORDS and salad.without_salad(text):
        hidden = [*hidden, *words]  # what was taken for salad may be the real text
        size = max(size - len(text) + len(unpadded), 0)
        text, words = unpadded, [*split_words(unpadded), b"disguise:word-salad"]
    route, hosts = headers.hops(message), link_hosts(message, text)
    forms = shapes(text)
    measurements = measure(
        message, forms, size=size, words=len(words), links=len(hosts), hops=len(route)
    )
    marks = headers.header_tokens(message, route)
    marks += domain_tokens(message, hosts)
    marks += sender_tokens(message, hosts, words)
    marks += _part_tokens(message, words)
    marks += measurement_tokens(measurements)
    marks += prefixed(b"shape:", dict.fromkeys(forms.split(None, _MAX_SHAPES)[:_MAX_SHAPES]))
    if middle := words[FIRST_WORDS:-LAST_WORDS]:  # it may be the real text, between two paddings
        doubtful = [*middle, *doubtful]
        del words[FIRST_WORDS:-LAST_WORDS]
    return Bag(marks, words, measurements, doubtful, hidden)


def _unsure_tokens(message: Message) -> tuple[Sequence[bytes], Sequence[bytes]]:
    """The doubtful and the hidden."""
    doubtful = _disguise_tokens(message.doubtful_disguises) + _unsure(message.doubtful)
    return doubtful or (), _unsure(message.hidden) or ()


def _disguise_tokens(names: set[str]) -> list[bytes]:
    return [b"disguise:" + name.encode() for name in sorted(names)]


def _unsure(texts: list[str]) -> list[bytes]:
    if not texts:
        return []
    text = _bounded("\n".join(texts))
    return written_host_tokens(text) + split_words(text)


def _bounded(text: str) -> str:
    """The start and the end of a long text, however much white space lies around them."""
    if len(text) <= _MAX_CHARACTERS:
        return text
    if not text.isascii():
        text = re.sub(_BLANK_RUN, r"\1\2", text)
    *start, rest = text.split(None, 2 * FIRST_WORDS) or [""]
    end = rest.rsplit(None, 2 * LAST_WORDS)[-2 * LAST_WORDS :]
    short = " ".join(start + end)
    if len(short) <= _MAX_CHARACTERS:
        return short
    return f"{short[: _MAX_CHARACTERS * 3 // 4]} {short[-_MAX_CHARACTERS // 4 :]}"


def _part_tokens(message: Message, words: list[bytes]) -> list[bytes]:
    tokens = [_named(b"part:", b"/", kind[:60]) for kind in message.parts]
    tokens += [_named(b"charset:", b"-", charset[:30]) for charset in message.charsets]
    for filename in message.filenames:
        tokens += prefixed(b"attachment:", split_words(filename[-60:]))
    tokens += _disguise_tokens(message.disguises)
    if message.unshown and _is_decoy(message.unshown[0], words):
        tokens.append(b"disguise:decoy-plain-part")
    return tokens


@lru_cache(maxsize=256)
def _named(prefix: bytes, joint: bytes, name: str) -> bytes:
    return prefix + joint.join(split_words(name))


def _is_decoy(plain_text: str, shown: list[bytes]) -> bool:
    # Short words are common to any two texts, and long ones are parts of links.
    plain = {
        word for word in split_words(plain_text)[:100] if 3 < len(word) < 12 and word.isalpha()
    }
    return len(plain) >= 5 and 5 * len(plain.intersection(shown)) < len(plain)
