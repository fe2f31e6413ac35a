"""What CSS says about whether text can be seen. In doubt, it can."""

import re
from functools import lru_cache
from typing import NamedTuple

Colour = tuple[int, ...]
WHITE: Colour = (255, 255, 255)
UNKNOWN: Colour = (-255, -255, -255)  # such as a picture; it blends with nothing
CLEAR: Colour = (999, 999, 999)  # it blends with everything
_NAMED = {"white": WHITE, "black": (0, 0, 0), "transparent": CLEAR}
_PIXELS = {"": 1.0, "px": 1.0, "pt": 1.33, "%": 0.16}
_PIXELS_IN_OTHER_UNITS = 16.0
_SMALLEST_LEGIBLE_PIXELS = 3
_FAR_OFF_PIXELS = -500
_MAX_SELECTORS = 50

_SIDES = ("height", "max-height", "width", "max-width")
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))([a-z%]*)")
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][A-Za-z_][\w-]*", re.ASCII)
_NAME = re.compile(r"[.#]?[\w-]+|\*")


class Style(NamedTuple):
    """A setting is None where the declarations do not mention it."""

    gone: bool | None
    """Nothing inside the element shows, whatever its children say."""
    invisible: bool | None
    tiny: bool | None
    colour: Colour | None
    background: Colour | None


@lru_cache(maxsize=8192)
def read_style(declarations: str) -> Style:
    rules: dict[str, str] = {}
    for declaration in declarations.lower().replace("!important", "").split(";"):
        name, _, value = declaration.partition(":")
        if name.strip() == "background":  # the shorthand resets what came before it
            rules.pop("background-color", None)
        rules[name.strip()] = value.strip()
    get = rules.get
    size, visibility = get("font-size") or get("font"), get("visibility")
    paint = get("background-image") or get("background") or ""
    background = read_colour(paint if "(" in paint else get("background-color") or paint)
    return Style(
        _is_gone(rules),
        visibility in ("hidden", "collapse") if visibility else None,
        _pixels(size) < _SMALLEST_LEGIBLE_PIXELS if size else None,
        read_colour(get("color")),
        None if background == CLEAR else background,
    )


def _is_gone(rules: dict[str, str]) -> bool | None:
    get = rules.get
    if (
        get("display") == "none"
        or _pixels(get("opacity")) < 0.1
        or (get("overflow") == "hidden" and min(_pixels(get(side)) for side in _SIDES) <= 1)
        or ("position" in rules and min(map(_pixels, (get("left"), get("top")))) < _FAR_OFF_PIXELS)
        or _pixels(get("text-indent")) < _FAR_OFF_PIXELS
    ):
        return True
    return False if "display" in rules or "opacity" in rules or "max-height" in rules else None


def read_colour(value: str | None) -> Colour | None:
    value = (value or "").strip().lower()
    if value in ("", "none", "inherit"):
        return None
    if found := re.fullmatch(r"#?([0-9a-f]{3}){1,2}", value):
        digits = found[0].lstrip("#")
        return tuple(bytes.fromhex(digits if len(digits) == 6 else "".join(2 * d for d in digits)))
    if found := re.fullmatch(
        r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})(,[01])?\)", "".join(value.split())
    ):
        return CLEAR if found[4] == ",0" else tuple(map(int, found.groups()[:3]))
    return _NAMED.get(value, UNKNOWN)


def blends(colour: Colour, background: Colour) -> bool:
    if UNKNOWN in (colour, background):
        return False
    return colour == CLEAR or all(abs(a - b) < 12 for a, b in zip(colour, background, strict=True))


@lru_cache(maxsize=64)
def hiding_rules(sheet: str) -> dict[str, Style]:
    """By selector, the rules that hide text on every screen, which leaves out @media blocks."""
    hiding = {
        selector: style
        for selectors, style, everywhere in _rules(sheet)
        if everywhere and (style.gone or style.invisible or style.tiny)
        for selector in selectors
        if _SIMPLE_SELECTOR.fullmatch(selector)
    }
    return dict(list(hiding.items())[:_MAX_SELECTORS])


@lru_cache(maxsize=64)
def showing_names(sheet: str) -> dict[str, set[str]]:
    """By setting, the tags, .classes and #ids for which some rule may bring text back to view."""
    names: dict[str, set[str]] = {setting: set() for setting in Style._fields}
    for selectors, style, _ in _rules(sheet):
        subjects = " ".join(selector.rpartition(" ")[2] for selector in selectors)
        found = _NAME.findall(subjects.lower())
        for setting, value in zip(Style._fields, style, strict=True):
            if value not in (None, True, WHITE, CLEAR):
                names[setting].update(found)
    return names


@lru_cache(maxsize=64)
def _rules(sheet: str) -> list[tuple[list[str], Style, bool]]:
    """Each rule's selectors, its style, and whether it holds on every screen."""
    rules, depth = [], 0
    for rule in re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->", "", sheet).split("}"):
        *openings, declarations = rule.split("{")
        if openings:
            selectors = [selector.strip() for selector in openings[-1].split(",")]
            rules.append((selectors, read_style(declarations), depth + len(openings) == 1))
        depth = max(depth + len(openings) - 1, 0)
    return rules


def _pixels(length: str | None) -> float:
    found = length and _LENGTH.match(length)
    return (
        float(found[1]) * _PIXELS.get(found[2], _PIXELS_IN_OTHER_UNITS) if found else float("inf")
    )
