"""Where an SVG drawing shows text: only in <text>, and only if plain groups lead down to it."""

import re

from spamnb.mail.html.markup import Tag

# The regions of a page.
OUTSIDE, CANVAS, LETTERING, UNDRAWN = range(4)
# The roles of elements. A LINE is a span with a position of its own.
OTHER, DRAWING, GROUP, LINK, TEXT, SPAN, LINE = range(7)

_ROLES = {"svg": DRAWING, "g": GROUP, "a": LINK, "text": TEXT, "tspan": SPAN, "textpath": LINE}
_REGION_INSIDE = {
    (OUTSIDE, DRAWING): CANVAS,
    **{(CANVAS, role): CANVAS for role in (DRAWING, GROUP, LINK)},
    (CANVAS, TEXT): LETTERING,
    **{(LETTERING, role): LETTERING for role in (LINK, SPAN, LINE)},
}
_AS_IN_CSS = (
    *("display", "visibility", "opacity", "fill", "fill-opacity", "font-size", "letter-spacing"),
    *("clip-path", "mask", "filter", "transform"),
)
_PROPERTIES = {name: name for name in _AS_IN_CSS}
_PROPERTIES |= dict.fromkeys(["x", "dx"], "margin-left") | dict.fromkeys(["y", "dy"], "margin-top")
# Drawing programs place text with translate(40, 12.5) or matrix(1 0 0 1 40 12.5).
_SHORT_MOVE = r"(?:translate\(|matrix\(1[ ,]0[ ,]0[ ,]1[ ,])(?:\d{1,3}(?:\.\d+)?[ ,)]+){1,2}"


def role_of(tag: Tag) -> int:
    role = _ROLES.get(tag.name, OTHER)
    if role == TEXT and tag.source.endswith("/"):  # what follows <text/> is not in it
        return GROUP
    is_placed = role == SPAN and not tag.attributes.keys().isdisjoint(("x", "y", "dy"))
    return LINE if is_placed else role


def region_inside(region: int, role: int) -> int:
    return _REGION_INSIDE.get((region, role), OUTSIDE if region == OUTSIDE else UNDRAWN)


def attribute_styles(tag: Tag) -> list[tuple[str, str]]:
    """The CSS properties and values that an SVG element's attributes stand for."""
    return [
        (_PROPERTIES[name], tag.value(name))
        for name, value in tag.attributes.items()
        if name in _PROPERTIES and not (name == "transform" and re.fullmatch(_SHORT_MOVE, value))
    ]
