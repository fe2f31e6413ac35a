"""Words outside ASCII, read as a person reads them: with disguises undone and marked."""

import unicodedata
from functools import lru_cache

# Blank on the screen, though Unicode does not class them as formatting.
_BLANKS = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u180b\u180c\u180d\u3164\uffa0")
_LAST_LATIN = "\u036f"
_LONGEST_CACHED = 100


class _Plain(dict[int, str]):
    """A `str.translate` table that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        plain = self[code] = _plain(chr(code))
        return plain


_PLAIN = _Plain()


def fold(chunk: bytes) -> tuple[bytes, ...]:
    """The words, and a marker for each disguise, in a run of UTF-8 with no ASCII gap."""
    return _cached_fold(chunk) if len(chunk) <= _LONGEST_CACHED else _fold(chunk)


def _fold(chunk: bytes) -> tuple[bytes, ...]:
    text = chunk.decode()
    markers = _disguises(text) if len(chunk) <= 10 * _LONGEST_CACHED else []
    words = []
    for word in unicodedata.normalize("NFC", text.translate(_PLAIN)).split():
        if len(word) > 1 and max(word) > _LAST_LATIN:
            from spamnb.features.scripts import script_words  # `regex` is slow to import

            words += script_words(word)
        else:
            words.append(word.lower())
    return tuple(word.encode() for word in words + markers)


_cached_fold = lru_cache(maxsize=20_000)(_fold)


def _disguises(text: str) -> list[str]:
    visible = [_PLAIN[ord(character)] for character in text]
    markers = []
    # Joiners are part of the spelling of Persian and Indic words, but never of Latin ones.
    inner = "".join(plain or "\0" for plain in visible).strip("\0").split("\0")
    if (
        any(left[-1:].isalpha() and left[-1] < "\u0530" for left in inner[:-1])
        and inner[-1][:1].isalpha()
    ):
        markers.append("disguise:zero-width")
    styled = (
        len(new) == 1 and new.isascii() and new.isalpha() and old > "\xff"
        for old, new in zip(text, visible, strict=True)
    )
    if any(styled):
        markers.append("disguise:styled-letters")
    return markers


def _plain(character: str) -> str:
    kind = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if kind == "Cf" or character in _BLANKS or name.startswith("VARIATION SELECTOR"):
        return ""
    # Small capitals and boxed letters have no compatibility form, but their names give them away.
    if name[-2:-1] == " " and (
        "LATIN LETTER SMALL CAPITAL" in name or (kind == "So" and "LATIN" in name)
    ):
        return name[-1]
    if "\u0332" <= character <= "\u0338":  # underlines and strokes laid over letters
        return ""
    if kind[0] == "S" and kind != "Sk" and character != "\ufffd":
        return f" {character} "
    plain = unicodedata.normalize("NFKC", character)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain)
