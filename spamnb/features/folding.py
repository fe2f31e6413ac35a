"""Words outside ASCII, read as a person reads them: with disguises undone and marked."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from spamnb.features.chinese import FIRST_BYTES, chinese_pairs

# Blank on the screen, though Unicode does not class them as formatting.
_BLANKS = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u180b\u180c\u180d\u3164\uffa0")
_LONGEST_CACHED = 40
# What the table of plain characters leaves where there was a disguise.
_INVISIBLE, _STYLED = "\0", "\1"
# Joiners are part of the spelling of Persian and Indic words, but never of Latin ones.
_INVISIBLE_IN_WORD = r"[^\W\d](?<=[\0-\u052f])\0++[^\W\d]"
_WORD_BEYOND_LATIN = r"[^\0-\u036f](?:\S|(?<=\S.))"


class _Plain(dict[int, str]):
    """A `str.translate` table that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        plain = self[code] = _plain(chr(code))
        return plain


_PLAIN = _Plain()


def fold(chunk: bytes) -> Sequence[bytes]:
    """The words, and a marker for each disguise, in a run of UTF-8 with no ASCII gap."""
    if chunk[0] in FIRST_BYTES and (pairs := chinese_pairs(chunk)):
        return pairs
    return _cached_fold(chunk) if len(chunk) <= _LONGEST_CACHED else _fold(chunk)


def _fold(chunk: bytes) -> tuple[bytes, ...]:
    text, markers = chunk.decode().translate(_PLAIN), ""
    if _STYLED in text:
        text, markers = text.replace(_STYLED, ""), " disguise:styled-letters"
    if _INVISIBLE in text:
        if re.search(_INVISIBLE_IN_WORD, text):
            markers += " disguise:zero-width"
        text = text.replace(_INVISIBLE, "")
    text = unicodedata.normalize("NFC", text)
    if not text.isascii() and re.search(_WORD_BEYOND_LATIN, text):
        from spamnb.features import scripts  # `regex` is slow to import

        text = scripts.spaced_words(text)
    return tuple((text.lower() + markers).encode().split())


_cached_fold = lru_cache(maxsize=20_000)(_fold)


def _plain(character: str) -> str:
    kind = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if kind == "Cf" or character in _BLANKS or name.startswith("VARIATION SELECTOR"):
        return _INVISIBLE
    # Small capitals and boxed letters have no compatibility form, but their names give them away.
    if name[-2:-1] == " " and (
        "LATIN LETTER SMALL CAPITAL" in name or (kind == "So" and "LATIN" in name)
    ):
        return _STYLED + name[-1]
    if "\u0332" <= character <= "\u0338":  # underlines and strokes laid over letters
        return _INVISIBLE
    if kind[0] == "S" and kind != "Sk" and character != "\ufffd":
        return f" {character} "
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) == 1 and plain.isascii() and plain.isalpha() and character > "\xff":
        return _STYLED + plain
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain)
