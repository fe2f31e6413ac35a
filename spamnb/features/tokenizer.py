"""A message's bag of tokens. Delivery, training and bulk work all come through `tokenize`."""

from typing import NamedTuple

from spamnb.features import headers
from spamnb.features.domains import domain_tokens, link_hosts
from spamnb.features.measurements import Measurements, measure, measurement_tokens
from spamnb.features.words import prefixed, shapes, split_words
from spamnb.mail.message import Message

# Raise this when a message's tokens change: `train` then reads again the mail it can still find.
VERSION = 1

FIRST_WORDS, LAST_WORDS = 500, 100
_PASSAGE_WORDS = 50
_MAX_CHARACTERS = 16_000
_SHAPE_CHARACTERS = 2000


class Bag(NamedTuple):
    """Tokens are UTF-8 with no white space or control characters."""

    marks: list[bytes]
    """Tokens with a prefix, from the header, the links and the form of the message."""
    words: list[bytes]
    """The text, in order."""
    measurements: Measurements

    def tokens(self) -> list[bytes]:
        return self.marks + self.words

    def passages(self) -> list[slice]:
        """Where in `tokens` the text starts and ends, if it is long enough to be padded."""
        if len(self.words) < FIRST_WORDS:
            return []
        return [
            slice(len(self.marks), len(self.marks) + _PASSAGE_WORDS),
            slice(-_PASSAGE_WORDS, None),
        ]

    def packed(self) -> bytes:
        """Three lines: marks, words and measurements."""
        numbers = b"%d " * len(self.measurements) % self.measurements
        return b"\n".join((b" ".join(self.marks), b" ".join(self.words), numbers[:-1]))

    @classmethod
    def unpack(cls, packed: bytes) -> "Bag":
        marks, words, numbers = packed.split(b"\n")
        return cls(marks.split(), words.split(), tuple(map(int, numbers.split())))


def tokenize(message: Message) -> Bag:
    text = _bounded("\n".join(message.texts))
    words = split_words(text)
    title, route, hosts = headers.subject(message), headers.hops(message), link_hosts(message, text)
    sample = " ".join(text[: 4 * _SHAPE_CHARACTERS].split(None, 300)[:300])[:_SHAPE_CHARACTERS]
    forms = shapes(sample)
    measurements = measure(
        message,
        title=title,
        sample=sample,
        shapes=forms,
        words=len(words),
        links=len(hosts),
        hops=len(route),
    )
    marks = headers.header_tokens(message, title, route)
    marks += domain_tokens(message, hosts)
    marks += _part_tokens(message, words)
    marks += measurement_tokens(measurements)
    marks += prefixed(b"shape:", list(dict.fromkeys(forms.split())))
    del words[FIRST_WORDS:-LAST_WORDS]
    return Bag(marks, words, measurements)


def _bounded(text: str) -> str:
    """The start and the end of a long text, however much white space lies around them."""
    if len(text) <= _MAX_CHARACTERS:
        return text
    *start, rest = text.split(None, 4 * FIRST_WORDS) or [""]
    end = rest.rsplit(None, 4 * LAST_WORDS)[-4 * LAST_WORDS :]
    short = " ".join(start + end)
    if len(short) <= _MAX_CHARACTERS:
        return short
    return f"{short[: _MAX_CHARACTERS * 3 // 4]} {short[-_MAX_CHARACTERS // 4 :]}"


def _part_tokens(message: Message, words: list[bytes]) -> list[bytes]:
    tokens = [b"part:" + b"/".join(split_words(kind[:60])) for kind in message.parts]
    for charset in message.charsets:
        tokens.append(b"charset:" + b"-".join(split_words(charset[:30])))
    for filename in message.filenames:
        tokens += prefixed(b"attachment:", split_words(filename[-60:]))
    tokens += [b"disguise:" + name.encode() for name in sorted(message.disguises)]
    if message.unshown:
        # Short words are common to any two texts, and long ones are parts of links.
        plain = {
            word
            for word in split_words(message.unshown[0])[:200]
            if 3 < len(word) < 12 and word.isalpha()
        }
        if len(plain) >= 5 and 5 * len(plain.intersection(words)) < len(plain):
            tokens.append(b"disguise:decoy-plain-part")
    return tokens
