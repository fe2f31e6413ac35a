"""Words in scripts beyond Latin: those written without spaces, and look-alikes of Latin."""

from operator import add

import regex

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUNS = regex.compile(f"([{_IDEOGRAPHIC}]+)|([{_UNSPACED}]+)|([^ {_IDEOGRAPHIC}{_UNSPACED}]+)")
_LETTER_WITH_MARKS = regex.compile(r"\X")
_LATIN = regex.compile(r"\p{Latin}")
_CYRILLIC_OR_GREEK = regex.compile(r"(?![μΩ])[\p{Cyrillic}\p{Greek}\p{Armenian}]")  # not units

_CYRILLIC, _LIKE_CYRILLIC = "АВЕКМНОРСТУХаеорсухк", "ABEKMHOPCTYXaeopcyxk"
_OTHERS = "ІЈЅԚԜӀіјѕԁԛԝһӏмтвнгпьΑΒΕΖΗΙΚΜΝΟΡΤΥΧαεικνορτυχγηωϲօսոհց"
_LIKE_OTHERS = "IJSQWIijsdqwhlmtbhrnbABEZHIKMNOPTYXaeikvoptuxynwcounhg"
_TO_LATIN = str.maketrans(_CYRILLIC + _OTHERS, _LIKE_CYRILLIC + _LIKE_OTHERS)
_TO_CYRILLIC = str.maketrans(_LIKE_CYRILLIC, _CYRILLIC)


def spaced_words(text: str) -> str:
    """Text without spaces gives its overlapping pairs of letters, which stand in for words."""
    words = []
    for ideographs, unspaced, other in _RUNS.findall(text):
        if other:
            words += _unmixed(other)
        else:
            letters = ideographs or _LETTER_WITH_MARKS.findall(unspaced)
            words += map(add, letters, letters[1:]) if len(letters) > 1 else letters
    return " ".join(words)


def _unmixed(word: str) -> list[str]:
    if _LATIN.search(word) and _CYRILLIC_OR_GREEK.search(word):
        as_latin, as_cyrillic = word.translate(_TO_LATIN), word.translate(_TO_CYRILLIC)
        is_latin = not _CYRILLIC_OR_GREEK.search(as_latin)
        is_cyrillic = not _LATIN.search(as_cyrillic)
        # Where both readings are whole, the script with more letters is the true one.
        if is_latin and (not is_cyrillic or 2 * len(_LATIN.findall(word)) >= len(word)):
            word = as_latin
        elif is_cyrillic:
            word = as_cyrillic
        return [word, "disguise:look-alike-letters"]
    return [word]
