"""Cut HTML into tags and text in one pass, at the places where the HTML standard cuts it."""

import re
from collections import defaultdict
from functools import lru_cache
from html import unescape

from spamnb.mail.html.elements import COMMENT, EMPTY, RAW_TEXT, ending
from spamnb.mail.html.memo import BUDGET, Memo

# Python's \s takes in more than HTML's white space, and any difference could hide text from us.
_SPACE = r"\t\n\f\r\ "
_NAME_END = rf"(?=[{_SPACE}/>])"
_ATTRIBUTE_NAME = rf"[^{_SPACE}/>] [^{_SPACE}/>=]*+"
_EQUALS = rf"[{_SPACE}]*+ = [{_SPACE}]*+"
_VALUE = rf""" "[^"]*+"? | '[^']*+'? | [^{_SPACE}>]*+ """
_ATTRIBUTES = rf"(?: [{_SPACE}/]++ | {_ATTRIBUTE_NAME} (?: {_EQUALS} (?:{_VALUE}) )?+ )*+"
# Whatever is left open matches up to the end of the source, so that nothing is scanned twice.
_TAG = re.compile(
    rf"""< (
        /[a-zA-Z]++ (?=>)                       # </td>; this and the next are only for speed
      | (?:t[dr]|T[DR]|table|tbody|span|img|p|[a-hA-H][a-zA-Z]*+)
        (?: \ [a-zA-Z-]++ = (?: "[^"]*+" | [0-9]++(?=[\ >]) ) )*+ (?=>)
      | !-- (?: -?(?=>) | (?: [^-]++ | -(?!-!?>) )*+ (?:--!?)? )       # <!-- note -->
      | (?ai: ({"|".join(RAW_TEXT)}) {_NAME_END}                       # <style>p {{}}</style>
              (?: [^<]++ | <(?!/\2{_NAME_END}) )*+ [^>]*+
            | plaintext {_NAME_END} .* )                               # it has no end tag
      | /?[a-zA-Z] [^{_SPACE}/>]*+ {_ATTRIBUTES}                       # <a title='1 > 0'>
      | [!?/] [^>]*+                                                   # <!doctype html>
    ) >?""",
    re.VERBOSE | re.DOTALL,
)
_PIECES_A_TAG = 3  # that `split` gives: the two groups, and the text that follows
# The address in <a class="b" href="https://shop.example"> or <img src="cid:logo">
_USUAL_ADDRESS = re.compile(
    r'''(?: a (?:\ (?!href)[a-z-]++="[^"]*+")*+ \ href | img (?:\ (?!src)[a-z-]++="[^"]*+")*+ \ src )
        =" ([^"]*+) "''',
    re.VERBOSE,
)
_TAG_NAME = re.compile(r"/?[a-zA-Z][^\t\n\f\r />]*")
_ATTRIBUTE = re.compile(
    rf"""({_ATTRIBUTE_NAME}) (?: {_EQUALS} ["']?+ ( (?<=")[^"]*+ | (?<=')[^']*+ | [^{_SPACE}>]*+ ) .? )?""",
    re.VERBOSE,
)
_BYTES_A_TAG, _BYTES_AN_ATTRIBUTE = 400, 120
# &amp; &#233; &#xE9; and the same without the semicolon. Python refuses very long numbers.
_ENTITY = re.compile(r"(&(?:[a-zA-Z][a-zA-Z0-9]{1,31}|#[0-9]{1,12}|#[xX][0-9a-fA-F]{1,12});?)")
_LEADING_ZEROS = r"(&#[xX]?)0{4,}"


class Tag:
    """A start tag, an end tag (whose name starts with "/"), a comment, or a raw-text element."""

    __slots__ = ("attributes", "end_name", "ending", "is_empty", "is_end", "name", "source")

    def __init__(self, source: str) -> None:
        self.source = source
        """What lies between the first "<" and the last ">"."""
        name = _TAG_NAME.match(source)
        self.name = name[0].lower() if name else COMMENT
        self.is_end = self.name[0] == "/"
        self.end_name = "/" + self.name
        self.ending = ending(self.name)
        self.is_empty = self.name in EMPTY or (self.name == "svg" and source.endswith("/"))
        """Whether no later tag lies in it."""
        self.attributes: dict[str, str] = {}
        """Values by lower-case name. Of two with one name, the first counts."""
        if name:
            start_tag = source.partition(">")[0] if self.name in RAW_TEXT else source
            for attribute, value in _ATTRIBUTE.findall(start_tag, name.end()):
                self.attributes.setdefault(attribute.lower(), value)

    def value(self, attribute: str) -> str:
        return decoded(self.attributes.get(attribute, ""))

    def content(self) -> str:
        """The text inside a raw-text element."""
        inside = self.source.partition(">")[2]
        before, _, end_tag = inside.rpartition("</")
        return before if end_tag.lower().startswith(self.name) else inside


def _read_tag(source: str) -> Tag:
    # A template's links differ only in their addresses, and so come to one tag.
    if (found := _USUAL_ADDRESS.match(source)) and found[1]:
        return _TAGS[source[: found.start(1)] + source[found.end(1) :]]
    tag = Tag(source)
    BUDGET.spent += _BYTES_A_TAG + _BYTES_AN_ATTRIBUTE * len(tag.attributes)
    return tag


_TAGS = Memo(_read_tag)
_letter_of = lru_cache(maxsize=1024)(unescape)


class Markup:
    """A page cut into at most `most_tags` tags."""

    def __init__(self, source: str, most_tags: int) -> None:
        # Every page has these two, whether or not it states them.
        pieces = _TAG.split("<html><body>" + source, most_tags)
        self._sources = pieces[1::_PIECES_A_TAG]
        self.tags = tuple(map(_TAGS.__getitem__, self._sources))
        self.runs = pieces[_PIECES_A_TAG::_PIECES_A_TAG]
        """The text after each tag."""
        self.uncut = ""
        """The source that is left after the last tag."""
        if len(self.tags) == most_tags:
            self.uncut, self.runs[-1] = self.runs[-1], ""

    def address(self, place: int) -> str:
        """Where a link leads, or where an image comes from."""
        if usual := _USUAL_ADDRESS.match(self._sources[place]):
            return decoded(usual[1])
        tag = self.tags[place]
        return tag.value("href" if tag.name == "a" else "src") or tag.value("xlink:href")


class Outline:
    """A page's tags, to be found by name."""

    def __init__(self, tags: tuple[Tag, ...]) -> None:
        self.tags = tags
        self.places: dict[str, list[int]] = defaultdict(list)
        """Where in `tags` each name comes."""
        for place, tag in enumerate(tags):
            self.places[tag.name].append(place)

    def named(self, name: str) -> list[Tag]:
        return [self.tags[place] for place in self.places[name]]


def without_tags(source: str) -> str:
    """The text of some markup, with a space for each tag and no regard to styles."""
    return " ".join(_TAG.split(source)[::_PIECES_A_TAG])


def decoded(text: str) -> str:
    """The text with letters in place of its entities."""
    if "&" not in text:
        return text
    if text.count("&") == text.count("&amp;"):  # as in most addresses
        return text.replace("&amp;", "&")
    if "0000" in text:
        text = re.sub(_LEADING_ZEROS, r"\g<1>0", text)
    pieces = _ENTITY.split(text)
    pieces[1::2] = map(_letter_of, pieces[1::2])
    return "".join(pieces)
