"""What CSS says about whether text can be seen. In doubt, it can."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import islice, repeat
from typing import NamedTuple

Colour = tuple[int, ...]
WHITE: Colour = (255, 255, 255)
UNKNOWN: Colour = (-255, -255, -255)  # such as a picture; it blends with nothing
CLEAR: Colour = (999, 999, 999)  # it blends with everything
_NOT_SHOWING = (None, True, WHITE, CLEAR)
_COMMON_NAMES = {"white": WHITE, "black": (0, 0, 0), "transparent": CLEAR}
_PIXELS = {"": 1.0, "px": 1.0, "pt": 1.33, "%": 0.16, "mm": 3.8, "cm": 38.0, "in": 96.0}
_PIXELS_IN_OTHER_UNITS = 16.0
_SMALLEST_LEGIBLE_PIXELS = 3
_FAR_OFF_PIXELS = -500
_FAINTEST = 0.1
_NEARLY_WHITE = 240
_MAX_SELECTORS = 50

_SIDES = ("height", "max-height", "width", "max-width")
_SHIFTS = ("text-indent", "margin-left", "margin-top")
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))([a-z%]*)")
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][A-Za-z_][\w-]*", re.ASCII)
_DECLARATION = re.compile(
    r";\s*(display|opacity|overflow(?:-y)?|position|text-indent|visibility|color|font(?:-size)?"
    r"|(?:margin-)?(?:left|top)"
    r"|background(?:-color|-image)?|(?:max-)?(?:height|width))\s*:([^;]*)"
)
_COMMENT = r"(?s)/\*.*?(?:\*/|\Z)"
_NAME = re.compile(r"[.#]?[\w-]+|\*")


class Style(NamedTuple):
    """A setting is None where the declarations do not mention it."""

    gone: bool | None
    """Nothing inside the element shows, whatever its children say."""
    invisible: bool | None
    tiny: bool | None
    colour: Colour | None
    background: Colour | None
    block: bool | None = None


@lru_cache(maxsize=8192)
def read_style(declarations: str) -> Style:
    if "/*" in declarations:
        declarations = re.sub(_COMMENT, "", declarations)
    pairs = _DECLARATION.findall(";" + declarations.lower().replace("!important", ""))
    return _style_of(tuple(pairs))


@lru_cache(maxsize=8192)
def _style_of(declarations: tuple[tuple[str, str], ...]) -> Style:
    """Styles differ mostly in what does not matter here, so this cache seldom misses."""
    rules: dict[str, str] = {}
    for name, value in declarations:
        if name == "background":  # the shorthand resets what came before it
            rules.pop("background-color", None)
        rules[name] = value.strip()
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
        display not in ("inline", "none") if (display := get("display")) else None,
    )


def _is_gone(rules: dict[str, str]) -> bool | None:
    get = rules.get
    is_clipped = "hidden" in (get("overflow"), get("overflow-y"))
    if (
        get("display") == "none"
        or _pixels(get("opacity")) < _FAINTEST
        or (is_clipped and min(_pixels(get(side)) for side in _SIDES) <= 1)
        or ("position" in rules and min(map(_pixels, (get("left"), get("top")))) < _FAR_OFF_PIXELS)
        or min(_pixels(get(shift)) for shift in _SHIFTS) < _FAR_OFF_PIXELS
    ):
        return True
    return False if "display" in rules or "opacity" in rules or "max-height" in rules else None


@lru_cache(maxsize=1024)
def read_colour(value: str | None) -> Colour | None:
    value = (value or "").strip().lower()
    if value in ("", "none", "inherit"):
        return None
    if value in _COMMON_NAMES:
        return _COMMON_NAMES[value]
    if found := re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})|#([0-9a-f]{4}|[0-9a-f]{8})", value):
        digits = found[1] or found[2]
        parts = tuple(bytes.fromhex(digits if len(digits) > 4 else "".join(2 * d for d in digits)))
        return _through(parts[:3], parts[3] / 255 if found[2] else 1)
    if found := re.fullmatch(
        r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})(?:,(\d?\.?\d+))?\)", "".join(value.split())
    ):
        return _through(tuple(map(int, found.groups()[:3])), float(found[4] or 1))
    if value.isalpha():
        import webcolors

        with suppress(ValueError):
            return tuple(webcolors.name_to_rgb(value))
    return UNKNOWN


def _through(colour: Colour, opacity: float) -> Colour:
    return CLEAR if opacity < _FAINTEST else colour if opacity >= 1 else UNKNOWN


def is_pale(colour: Colour | None) -> bool:
    """Whether it would not show on a page with no background of its own."""
    return colour is not None and min(colour) > _NEARLY_WHITE


def blends(colour: Colour, background: Colour) -> bool:
    if UNKNOWN in (colour, background):
        return False
    return colour == CLEAR or all(abs(a - b) < 12 for a, b in zip(colour, background, strict=True))


class Sheet:
    """A page's style sheet, read no further than the questions about it need."""

    def __init__(self, text: str) -> None:
        self._rules: list[tuple[str, Style, bool]] = []
        self._names: dict[tuple[str, bool], set[str]] = {}
        self.hiding: dict[str, Style] = {}
        """By selector, the rules that hide text on every screen, which leaves out @media blocks."""
        depth = 0
        for rule in re.sub(_COMMENT, "", text).replace("<!--", "").replace("-->", "").split("}"):
            before, opened, declarations = rule.rpartition("{")
            if opened:
                depth += before.count("{") + 1
                selectors, style = before.rpartition("{")[2], read_style(declarations)
                self._rules.append((selectors, style, "!important" in declarations))
                if depth == 1 and (
                    style.gone or style.invisible or style.tiny or is_pale(style.colour)
                ):
                    simple = filter(
                        _SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors.split(","))
                    )
                    self.hiding.update(
                        zip(islice(simple, _MAX_SELECTORS - len(self.hiding)), repeat(style))
                    )
            depth = max(depth - 1, 0)

    def showing(self, setting: str, important: bool = False) -> set[str]:
        """The tags, .classes and #ids for which some rule may undo this way of hiding.

        Only an `important` rule overrides an element's own style. For "block", these are the
        names that some rule makes blocks.
        """
        if (setting, important) not in self._names:
            at = Style._fields.index(setting)
            otherwise = (None, False) if setting == "block" else _NOT_SHOWING
            lists = [
                selectors
                for selectors, style, is_important in self._rules
                if style[at] not in otherwise and is_important >= important
            ]
            subjects = [each.strip().rpartition(" ")[2] for each in ",".join(lists).split(",")]
            self._names[setting, important] = set(_NAME.findall(" ".join(subjects).lower()))
        return self._names[setting, important]


# Newsletters come again and again with the same sheet.
read_sheet = lru_cache(maxsize=64)(Sheet)


@lru_cache(maxsize=1024)
def _pixels(length: str | None) -> float:
    found = length and _LENGTH.match(length)
    return (
        float(found[1]) * _PIXELS.get(found[2], _PIXELS_IN_OTHER_UNITS) if found else float("inf")
    )
