"""Bound the HTML parser's work, which can grow with the square of the tags."""

import re
from collections import Counter

_TAGS_A_PIECE, _MAX_PIECES = 8000, 4
_MAX_REOPENED_TAGS = 100_000
_LONG_PAGE_CHARACTERS = 50_000
_FORMATTING = (
    r"(?=[^tTdDpP]|[tT][tT])(?i:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
)


def quick_pieces(source: str, tags: int) -> list[str]:
    """The page in a form that is quick to parse: nearly always as it is, and in one piece."""
    if len(source) > _LONG_PAGE_CHARACTERS:
        # The quotes close whichever kind the cut left open.
        source = re.sub(r"(<[a-zA-Z][^>]{2000})[^>]*+>?", "\\1x'\"'>", source)
    if tags > _TAGS_A_PIECE:
        bare_pair = r"<((?!(?i:style|script|title))\w++)>([^<]*+)</\1>"
        source = re.sub(r"<(\w++)[^<>]*+>( ?)</\1>", r"\2", re.sub(bare_pair, r"\2", source))
    # HTML5 reopens each unclosed formatting tag in every later block. <wbr> is never left open.
    if _may_reopen_too_many(source, tags):
        source = re.sub(f"<{_FORMATTING}", "<wbr", source)
    if tags <= _TAGS_A_PIECE:
        return [source]
    pieces = re.findall(f"(?:<?[^<]*+){{1,{_TAGS_A_PIECE}}}", source)[:-1] or [""]
    del pieces[_MAX_PIECES // 2 : -_MAX_PIECES // 2]
    return pieces


def _may_reopen_too_many(source: str, tags: int) -> bool:
    """Each bound is closer and dearer than the last."""
    bearable = _MAX_REOPENED_TAGS / (tags or 1)
    return (
        tags / 4 > bearable
        and len(re.findall(f"<{_FORMATTING}", source)) > bearable
        and _most_unclosed(source) > bearable
    )


def _most_unclosed(source: str) -> int:
    open_tags: Counter[str] = Counter()
    most = depth = 0
    for closing, name in re.findall(f"<(/?)({_FORMATTING})", source):
        step = -bool(open_tags[name.lower()]) if closing else 1
        open_tags[name.lower()] += step
        depth += step
        most = max(most, depth)
    return most
