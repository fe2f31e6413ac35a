"""Ordinary words from ham, and ways to pad spam with them."""

import random
import re
from collections.abc import Callable, Sequence

from benchmarks.corpus import Mail
from benchmarks.rewrite import Editable, Place, TextPart, as_html

WORDS = 1000
_FEW_WORDS = 200
_SENTENCE_WORDS = 12
_MARKUP = re.compile(rb"(?is)<(style|script)\b.*?</\1|<[^>]*>")
_PLAIN_WORD = re.compile(rb"[A-Za-z']+[.,?]?")
_ANCHOR = re.compile(rb"""(?i)<a\s[^>]*?href=["']?(https?://[^\s"'>]+)[^>]*>""")
_NOT_MARKUP = re.compile(rb"[!-;=?-~]+")  # printable ASCII, but for < and >


class Bait:
    """Ham that the filter has learned, which is more than a real spammer has."""

    def __init__(self, ham: Sequence[Mail]) -> None:
        self._ham = ham
        self._draw = random.Random(0)
        parts = [part for mail in ham for part in Editable(mail.raw).parts]
        texts = (_MARKUP.sub(b" ", part.text) if part.is_html else part.text for part in parts)
        self.text = [
            word.decode() for text in texts for word in text.split() if _PLAIN_WORD.fullmatch(word)
        ]
        self._words = [word for word in self.text if word.isalpha()]
        self._linked_text = [word for part in parts for word in _words_and_links(part)]

    def words(self, count: int) -> list[str]:
        """Drawn one by one, as often as they are used."""
        return self._draw.choices(self._words, k=count)

    def sentences(self, count: int) -> list[str]:
        """Such words, with full stops among them."""
        words = self.words(count)
        words[::_SENTENCE_WORDS] = [word + "." for word in words[::_SENTENCE_WORDS]]
        return words

    def prose(self, count: int) -> list[str]:
        """A stretch of running text."""
        return self._stretch(self.text, count)

    def linked_prose(self, count: int) -> list[str]:
        """The same with its links, numbers and punctuation."""
        return self._stretch(self._linked_text, count)

    def message(self) -> bytes:
        """Without the "From " lines that would make an mbox of a file that holds it."""
        return re.sub(rb"(?m)^From .*\n", b"", self._draw.choice(self._ham).raw)

    def _stretch(self, text: list[str], count: int) -> list[str]:
        start = self._draw.randrange(max(len(text) - count, 1))
        return text[start : start + count]


def _words_and_links(part: TextPart) -> list[str]:
    """The targets of HTML's links are written out."""
    text = _MARKUP.sub(b" ", _ANCHOR.sub(rb" \1 ", part.text)) if part.is_html else part.text
    return [word.decode() for word in _NOT_MARKUP.findall(text)]


Disguise = Callable[[bytes, Bait], bytes]


def _padding(words: Callable[[Bait, int], list[str]], count: int, *places: Place) -> Disguise:
    def disguise(raw: bytes, bait: Bait) -> bytes:
        for place in places:
            message = Editable(as_html(raw) if place == "hidden" else raw)
            raw = message.with_words(words(bait, count // len(places)), place)
        return raw

    return disguise


PADDINGS: dict[str, Disguise] = {
    f"{WORDS:,} words, hidden": _padding(Bait.words, WORDS, "hidden"),
    f"{WORDS:,} words before": _padding(Bait.words, WORDS, "prepended"),
    f"{WORDS:,} words after": _padding(Bait.words, WORDS, "appended"),
    f"{WORDS:,} words after, as sentences": _padding(Bait.sentences, WORDS, "appended"),
    f"{WORDS:,} words of real ham after": _padding(Bait.prose, WORDS, "appended"),
    f"{_FEW_WORDS} words of real ham after": _padding(Bait.prose, _FEW_WORDS, "appended"),
    f"{WORDS:,} words of real ham around": _padding(Bait.prose, WORDS, "prepended", "appended"),
    f"{WORDS:,} words of real ham with links before": _padding(
        Bait.linked_prose, WORDS, "prepended"
    ),
    f"{WORDS:,} words of real ham with links after": _padding(Bait.linked_prose, WORDS, "appended"),
}
