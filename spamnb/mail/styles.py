"""What CSS says about whether text can be seen."""

import re
from functools import lru_cache
from typing import NamedTuple

Colour = tuple[int, ...]
WHITE: Colour = (255, 255, 255)
PICTURE: Colour = (-255, -255, -255)  # a background that no text blends into
_NAMED = {"white": WHITE, "black": (0, 0, 0)}
_PIXELS = {"em": 16.0, "rem": 16.0, "%": 0.16, "pt": 1.33}
_SMALLEST_LEGIBLE_PIXELS = 3


class Style(NamedTuple):
    gone: bool
    """Nothing inside the element shows, whatever its children say."""
    tiny: bool | None
    """None where the size is inherited."""
    colour: Colour | None
    background: Colour | None


@lru_cache(maxsize=8192)
def read_style(declarations: str) -> Style:
    rules = {}
    for declaration in declarations.lower().replace("!important", "").split(";"):
        name, _, value = declaration.partition(":")
        rules[name.strip()] = value.strip()
    get = rules.get
    gone = (
        get("display") == "none"
        or get("visibility") in ("hidden", "collapse")
        or get("color") == "transparent"
        or _pixels(get("opacity")) < 0.1
        or (
            get("overflow") == "hidden"
            and min(_pixels(get(side)) for side in ("height", "max-height", "width", "max-width"))
            <= 1
        )
        or min(_pixels(get("left")), _pixels(get("top")), _pixels(get("text-indent"))) < -500
    )
    size = get("font-size") or get("font")
    background = get("background-color") or get("background") or get("background-image")
    return Style(
        gone,
        _pixels(size) < _SMALLEST_LEGIBLE_PIXELS if size else None,
        read_colour(get("color")),
        None if background in ("transparent", "none") else read_colour(background),
    )


def read_colour(value: str | None) -> Colour | None:
    if not value:
        return None
    value = value.strip().lower()
    if found := re.fullmatch(r"#?([0-9a-f]{3}){1,2}", value):
        digits = found[0].lstrip("#")
        return tuple(bytes.fromhex(digits if len(digits) == 6 else "".join(2 * d for d in digits)))
    if value.startswith("rgb") and len(numbers := re.findall(r"\d{1,3}", value)) >= 3:
        return tuple(map(int, numbers[:3]))
    return _NAMED.get(value, PICTURE)


def blends(colour: Colour, background: Colour) -> bool:
    return colour != PICTURE and all(
        abs(a - b) < 12 for a, b in zip(colour, background, strict=True)
    )


@lru_cache(maxsize=64)
def hiding_selectors(sheet: str) -> list[str]:
    """Selectors of the rules that hide text on every screen, which leaves out @media blocks."""
    selectors: list[str] = []
    depth = 0
    for rule in sheet.split("}"):
        *openings, declarations = rule.split("{")
        if depth == 0 and len(openings) == 1 and "@" not in openings[0]:
            style = read_style(declarations)
            if style.gone or style.tiny:
                selectors += re.findall(
                    r"(?:^|[,/\s])\s*(\w*[.#][A-Za-z_][\w-]*)\s*(?=,|$)", openings[0][-200:]
                )
        depth = max(depth + len(openings) - 1, 0)
    return selectors


def _pixels(length: str | None) -> float:
    found = length and re.match(r"(-?(?:\d+\.?\d*|\.\d+))(r?em|%|pt)?", length)
    return float(found[1]) * _PIXELS.get(found[2], 1) if found else float("inf")
