"""The kinds of HTML element, and which of them a tag ends."""

COMMENT = "!"
# What these hold is not markup, so that a "<!--" in one starts no comment.
RAW_TEXT = ("style", "script", "title", "textarea", "xmp", "iframe", "noembed", "noframes")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_ENDING_PARAGRAPHS = _HEADINGS | _names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption"
    " figure footer form header hr li listing main menu nav ol p pre section summary ul"
)
TABLE_PARTS = _names("table caption tbody thead tfoot tr td th")
BLOCKS = _ENDING_PARAGRAPHS | TABLE_PARTS | _names("button legend marquee option select text")
EMPTY = {COMMENT, *RAW_TEXT} | _names(
    "area base basefont bgsound br col colgroup embed frame head hr image img input keygen link"
    " meta param plaintext source track wbr"
    " circle ellipse line path polygon polyline rect stop use"  # SVG's shapes
)
# These go on in the next block if they are not closed.
FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
_CELLS, _TABLE = _names("td th caption"), _names("table")
_SCOPES = _CELLS | _names("table button marquee object template")

Ending = tuple[frozenset[str], frozenset[str]]
"""The open elements of which a tag ends the nearest, and those that stop the search for it."""

_START_TAG_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(_ENDING_PARAGRAPHS, (_names("p"), BLOCKS - {"p"})),
    **dict.fromkeys(_CELLS, (_CELLS, _names("tr table"))),
    **dict.fromkeys(["dd", "dt"], (_names("dd dt"), _SCOPES | {"dl"})),
    "tr": (_names("tr"), _names("table tbody")),
    "li": (_names("li"), _SCOPES | {"ul", "ol"}),
    "option": (_names("option"), _names("select")),
    "a": (_names("a"), BLOCKS),
}


def ending(name: str) -> Ending | None:
    """The name of an end tag starts with "/"."""
    if name[0] != "/":
        return _START_TAG_ENDINGS.get(name)
    name = name[1:]
    if name in _HEADINGS:
        return _HEADINGS, _SCOPES
    if name in TABLE_PARTS:
        return frozenset([name]), _TABLE
    return frozenset([name]), _SCOPES if name in BLOCKS or name in FORMATTING else BLOCKS
