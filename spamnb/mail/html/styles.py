"""What CSS declarations say about whether text can be seen."""

import re
from functools import lru_cache
from math import inf
from typing import NamedTuple

from spamnb.mail.html.colours import CLEAR, FAINTEST, Colour, is_pale, read_colour
from spamnb.mail.html.memo import Memo

# How surely a reader sees some text. The larger number prevails.
SHOWN, DOUBTFUL, HIDDEN = range(3)

USUAL_FONT_PIXELS = 16.0
_PIXELS = {"": 1.0, "px": 1.0, "pt": 1.33, "mm": 3.8, "cm": 38.0, "in": 96.0, "q": 0.95}
_RELATIVE_UNITS = {"%": 0.01, "em": 1.0, "ex": 0.5, "ch": 0.5}
_SMALLEST_BOX_PIXELS = 3
# A box that clips at less than these may show only a little of its text.
_ROOMY_HEIGHT_PIXELS, _ROOMY_WIDTH_PIXELS = 100, 40
_TIGHTEST_SPACING_PIXELS = -4
_FLATTEST_LINE = 0.25  # as a share of the letters' size
_FAR_PIXELS, _OFF_ANY_PAGE_PIXELS = 500, 2000
_LONGEST_VALUE = 100

_HEIGHTS, _WIDTHS = ("height", "max-height"), ("width", "max-width")
_SPACINGS = ("letter-spacing", "word-spacing")
_SHIFTS = ("text-indent", "margin-left", "margin-top", "margin")
_POSITIONS = ("left", "top", "right", "bottom")
# Seldom in honest mail, and able to hide text in more ways than are worth working out.
_EFFECTS = (
    *("clip", "clip-path", "content-visibility", "filter", "mask", "mask-image", "mix-blend-mode"),
    *("scale", "transform", "translate", "z-index", "zoom"),
)
_HARMLESS_EFFECT = r"""(?x)
    none | auto | normal | visible | progid
  | 100% | [1-9]\d*(?:\.\d+)?$                    # zoom: 1
  | (?:rotate|translate) .? \( -?\d\d?\D          # translateY(-2px)
"""
_ERASING_EFFECT = r"scale[xy]?\(0[,)]|inset\((?:50|100)%\)|rect\([01](?:px)?(?:[, ]+[01](?:px)?)+\)"
_OF_INK_ALONE = ("color", "background-image", "line-height")
_INLINE = ("inline", "contents", "initial", "unset")
_BLOCK = ("block", "flex", "grid", "table", "list-item", "flow-root", "inherit")

# Only what may bear on hiding is picked out, so that most styles come to the same few.
_DECLARATION = re.compile(
    rf"""; \s*+ (
        color | font(?:-size)? | background(?:-color|-image)? | display | opacity | visibility
      | overflow(?:-[xy])? | max-height | position | direction | unicode-bidi
      | line-height | fill(?:-opacity)? | -webkit-text-fill-color | {"|".join(_EFFECTS)}
      | (?:max-width|width|height) (?= \s*+:\s*+ [\d.](?!\d\d|\d%) )              # height: 12px
      | (?:letter|word)-spacing (?= \s*+:\s*+ (?:-|calc) )                        # -1em
      | (?:{"|".join(_SHIFTS + _POSITIONS)}|padding-left) (?= [^;]*? (?:\d\d\d|\d\d[ervci]) )
    ) \s*+ : ([^;]*+)""",
    re.VERBOSE,
)
# Each choice starts with a fixed character, which makes the search several times as quick.
_COMMENT_OR_QUOTED = r"""(?sx)
    /\* .*? (?:\*/|\Z)                            # /* a comment */
  | "[^"\n]*+"? | '[^'\n]*+'?                     # "a string"
  | \( (?<=url\() [^)"']*+                        # the "(a.png" of url(a.png)
"""
_ESCAPE = r"\\(?:([0-9a-f]{1,5})\s?|(.))"  # \64 is "d"
_LENGTH = re.compile(r"(?<![\w.#])([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)([a-z%]*)")  # -.5em

Pairs = tuple[tuple[str, str], ...]
"""Properties with their values. Of two for one property, the later counts."""


class Declarations(NamedTuple):
    normal: Pairs
    important: Pairs


class Style(NamedTuple):
    """A setting is None where the declarations leave it as it is."""

    box: int
    """Whether the element's box is SHOWN. Nothing inside it can be shown more surely."""
    invisible: bool | None
    font_pixels: float | None
    font_scale: float
    colour: Colour | None
    background: Colour | None
    has_picture: bool
    is_block: bool
    is_backwards: bool
    is_flat: bool | None
    """Whether its lines have no height, and so lie on one another or are clipped."""
    is_unfilled: bool | None
    """Whether SVG's letters lack a colour that shows on white."""


def plain_css(css: str) -> str:
    """CSS in lower case, without escapes, or the comments and strings that may hold ";" or "}"."""
    css = css.lower()
    if "/*" in css or '"' in css or "'" in css or "url(" in css:
        css = re.sub(_COMMENT_OR_QUOTED, _word_if_any, css)
    return re.sub(_ESCAPE, _unescaped, css) if "\\" in css else css


def _word_if_any(quoted: re.Match[str]) -> str:
    """One quoted word is kept, for the sake of [class="word"]."""
    bracket = "(" if quoted[0].startswith("(") else ""
    word = quoted[0].removeprefix(bracket).strip("\"'")
    return bracket + word if word.replace("-", "_").isidentifier() else bracket


def _unescaped(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16)) if escape[1] else escape[2]
    return character.lower() if character.isalnum() or character == "-" else "_"


def _read_declarations(css: str) -> Declarations:
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for name, stated in _DECLARATION.findall(";" + plain_css(css)):
        value, mark, _ = stated.partition("!")
        (important if mark else normal).update(_longhands(name, value.strip()[:_LONGEST_VALUE]))
    return Declarations(tuple(normal.items()), tuple(important.items()))


DECLARATIONS = Memo(_read_declarations)


@lru_cache(maxsize=2048)
def _longhands(name: str, value: str) -> Pairs:
    """The declaration in the properties that `style_of` reads. A browser ignores an invalid one."""
    if name == "background":
        colours = re.findall(r"#\w+|(?:rgb|hsl)a?\(.*?\)|^[a-z]+(?=$| )", value)
        picture = "url" if "url(" in value or "gradient(" in value else "none"
        return ("background-color", colours[0] if colours else ""), ("background-image", picture)
    if name == "font":
        sizes = [number + unit for number, unit in _LENGTH.findall(value) if unit or number == "0"]
        line_height = _longhands("line-height", value.partition("/")[2].strip())
        return (("font-size", sizes[0]), *line_height) if sizes else ()
    if name == "line-height":  # two values are enough, so that styles stay few
        return () if value in ("inherit", "unset") else ((name, "0" if _is_flat(value) else "1"),)
    if name == "display" and not value.startswith(("none", "var(", *_INLINE, *_BLOCK)):
        return ()
    if name.endswith("color") and value != "inherit" and read_colour(value) is None:
        return ()
    if name in _EFFECTS and re.match(_HARMLESS_EFFECT, value):
        return ((name, ""),)
    return ((name, value),)


@lru_cache(maxsize=4096)
def style_of(pairs: Pairs) -> Style:
    values = dict(pairs)
    get = values.get
    display, visibility = get("display", "none"), get("visibility", "inherit")
    background = read_colour(get("background-color", ""))
    font_pixels, font_scale = _font_size(get("font-size", "inherit"))
    return Style(
        _box(tuple(pair for pair in values.items() if _bears_on_box(*pair))),
        None if visibility == "inherit" else visibility in ("hidden", "collapse"),
        font_pixels,
        font_scale,
        read_colour(get("-webkit-text-fill-color") or get("color", "")),
        None if background == CLEAR else background,
        get("background-image", "none") != "none",
        display not in ("none", *_INLINE),
        get("unicode-bidi", "").endswith("override") and get("direction") == "rtl",
        values["line-height"] == "0" if "line-height" in values else None,
        None if get("fill", "inherit") == "inherit" else _is_unfilled(values["fill"]),
    )


def _is_flat(line_height: str) -> bool:
    if not (length := _LENGTH.match(line_height)):
        return False
    if share := _RELATIVE_UNITS.get(length[2] or "em"):
        return float(length[1]) * share < _FLATTEST_LINE
    return _pixels(line_height)[0] < _FLATTEST_LINE * USUAL_FONT_PIXELS


def _is_unfilled(fill: str) -> bool:
    colour = read_colour(fill)
    return fill != "currentcolor" and (colour is None or colour < 0 or is_pale(colour))


def _font_size(value: str) -> tuple[float | None, float]:
    """A size in pixels, or else None and the share of the parent's size."""
    if not (length := _LENGTH.match(value)):
        return None if value in ("inherit", "smaller", "larger") else USUAL_FONT_PIXELS, 1.0
    if length[2] in _RELATIVE_UNITS:
        return None, float(length[1]) * _RELATIVE_UNITS[length[2]]
    return _pixels(value)[0], 1.0


def _bears_on_box(name: str, value: str) -> bool:
    """Without the others, most styles come to the same few boxes."""
    return "(" in value if name == "font-size" else not name.endswith(_OF_INK_ALONE)


@lru_cache(maxsize=1024)
def _box(pairs: Pairs) -> int:
    values = dict(pairs)
    get = values.get
    is_clipped = not {"hidden", "clip", "auto", "scroll"}.isdisjoint(
        " ".join([get(name, "") for name in ("overflow", "overflow-x", "overflow-y")]).split()
    )
    height, width = (_least(values, side) if is_clipped else inf for side in (_HEIGHTS, _WIDTHS))
    effects = list(filter(None, map(get, _EFFECTS)))
    if (
        get("display") == "none"
        or any(re.match(_ERASING_EFFECT, effect) for effect in effects)
        or ("opacity" in values and _opacity(values["opacity"]) < FAINTEST)
        or min(height, width) <= _SMALLEST_BOX_PIXELS
    ):
        return HIDDEN
    shifts = _lengths(values, _SHIFTS + _POSITIONS if "position" in values else _SHIFTS)
    if shifts and min(shifts) < -_OFF_ANY_PAGE_PIXELS and "padding-left" not in values:
        return HIDDEN
    is_computed = any("(" in get(name, "") for name in ("display", "opacity", "font-size"))
    is_cramped = height < _ROOMY_HEIGHT_PIXELS or width < _ROOMY_WIDTH_PIXELS
    is_squeezed = _least(values, _SPACINGS) <= _TIGHTEST_SPACING_PIXELS
    is_faint = "fill-opacity" in values and _opacity(values["fill-opacity"]) < FAINTEST
    # Padding, or a shift of another element, may bring shifted text back.
    is_shifted = any(not -_FAR_PIXELS < shift < _OFF_ANY_PAGE_PIXELS for shift in shifts)
    doubts = (is_computed, is_cramped, is_squeezed, is_faint, is_shifted, effects)
    return DOUBTFUL if any(doubts) else SHOWN


def _opacity(value: str) -> float:
    length = _LENGTH.match(value)
    return float(length[1]) / (100 if length[2] == "%" else 1) if length else 1.0


def _least(values: dict[str, str], names: tuple[str, ...]) -> float:
    return min(_lengths(values, names), default=inf)


def _lengths(values: dict[str, str], names: tuple[str, ...]) -> list[float]:
    return [pixels for name in names if name in values for pixels in _pixels(values[name])]


def _pixels(value: str) -> list[float]:
    """Each length in a value. An unknown unit is taken for the size of a letter."""
    return [
        float(number) * _PIXELS.get(unit, USUAL_FONT_PIXELS)
        for number, unit in _LENGTH.findall(value)
    ]
