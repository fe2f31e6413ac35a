"""Text that some mail program shows although it does not lie between tags. It is read roughly."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spamnb.mail.html.elements import COMMENT, RAW_TEXT
from spamnb.mail.html.markup import Outline, Tag, decoded, without_tags
from spamnb.mail.html.memo import Memo

_ADDRESS = re.compile(r"""(?:href|HREF|action)\s*+=\s*+["']?([^\s"'>]++)""")
_CONDITION = re.compile(r"!--\s*+\[if\b[^\]>]*+\]?>?", re.IGNORECASE)
_CDATA = "![CDATA["
_OFFICE_SETTINGS = r"(?is)<xml\b.*?(?:</xml>|\Z)"


class Aside(NamedTuple):
    text: str
    links: list[str]


def rough_reading(source: str) -> Aside:
    """All the text and the targets in some markup, with no regard to styles."""
    return Aside(
        decoded(without_tags(source)).strip(), list(map(decoded, _ADDRESS.findall(source)))
    )


def outlook_only(comments: list[Tag]) -> Aside:
    """What is inside each <!--[if mso]> ... <![endif]-->."""
    found = [aside for tag in comments if (aside := _CONDITIONAL_COMMENTS[tag.source])]
    text = " ".join([aside.text for aside in found]).strip()
    return Aside(text, [link for aside in found for link in aside.links])


def _read_conditional(comment: str) -> Aside | None:
    if not (condition := _CONDITION.match(comment)):
        return None
    aside = rough_reading(re.sub(_OFFICE_SETTINGS, "", comment[condition.end() :].rstrip("-")))
    return aside if aside.text or aside.links else None


_CONDITIONAL_COMMENTS = Memo(_read_conditional)


def asides(outline: Outline) -> Iterator[Aside]:
    """All the rest, such as a form's values and what follows a comment that is never closed."""
    named, places = outline.named, outline.places
    sources = []
    if places["iframe"]:
        sources += [tag.value("srcdoc") for tag in named("iframe")]
    # Some mail programs end a comment that is never closed at the next ">".
    if (last := outline.tags[-1].source).startswith("!--") and not last.endswith(("--", "--!")):
        sources.append(last.partition(">")[2].replace("<!--", "<!"))
    yield from map(rough_reading, filter(None, sources))
    if places["svg"] or places["math"] or places["select"]:
        yield from _foreign_asides(outline)
    for name in filter(places.get, ("textarea", "xmp", "plaintext")):
        yield Aside(decoded(" ".join(tag.content() for tag in named(name))).strip(), [])
    if places["input"]:
        shown = [tag for tag in named("input") if tag.value("type").lower() != "hidden"]
        yield Aside(" ".join(tag.value("value") for tag in shown).strip(), [])


def _foreign_asides(outline: Outline) -> Iterator[Aside]:
    """Inside SVG and the like, CDATA is text, <style/> is empty and <style> may hold elements."""
    raw = [tag for name in RAW_TEXT for tag in outline.named(name)]
    sources = [tag.content() for tag in raw if "<" in tag.content() or "/>" in tag.source]
    yield rough_reading(" ".join(sources))
    comments = [tag.source for tag in outline.named(COMMENT)]
    texts = [each.removeprefix(_CDATA) for each in comments if each.startswith(_CDATA)]
    yield Aside(" ".join(texts), [])
