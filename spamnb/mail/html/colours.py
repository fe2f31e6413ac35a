"""Read CSS colours, and tell whether text in one can be seen on another."""

import re
from functools import lru_cache

Colour = int
"""0xRRGGBB, or one of the three below."""
CLEAR = -1
PICTURE = -2
"""Any text may be legible on it."""
UNREADABLE = -3
"""Such as var(--ink), which may be any colour."""
WHITE, BLACK, LINK_BLUE = 0xFFFFFF, 0x000000, 0x0000EE
FAINTEST = 0.1
"""The least opacity at which text shows."""
_LEAST_CONTRAST = 16  # of 255, in the channel that differs most
_PALE, _DARK = 0xD0, 0x40  # in every channel

# The full list is slow to import.
_COMMON_NAMES = {"white": WHITE, "black": BLACK, "transparent": CLEAR, "gray": 0x808080}
_COMMON_NAMES |= {"grey": 0x808080, "red": 0xFF0000, "blue": 0x0000FF, "windowtext": BLACK}
_KEYWORDS = ("", "none", "inherit", "initial", "unset", "currentcolor")
_HEX = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})|#([0-9a-f]{4}|[0-9a-f]{8})")
_FUNCTION = r"(rgb|hsl)a?\(((?:[\d\s.,/%]|deg)*)\)"  # rgba(0, 0, 0, .5) or hsl(0deg 0% 100% / 1)
_NUMBER = r"(\d+\.?\d*|\.\d+)(%?)"


@lru_cache(maxsize=1024)
def read_colour(value: str) -> Colour | None:
    """The colour of a lower-case value, or None if it sets none."""
    if value in _KEYWORDS:
        return None
    if value in _COMMON_NAMES:
        return _COMMON_NAMES[value]
    if found := _HEX.fullmatch(value):
        digits = found[1] or found[2]
        if len(digits) <= 4:
            digits = "".join(2 * digit for digit in digits)
        return CLEAR if int(digits[6:] or "ff", 16) < 255 * FAINTEST else int(digits[:6], 16)
    if value.isalpha():
        return _named(value)
    if "(" not in value:
        return None
    found = re.fullmatch(_FUNCTION, value)
    return _computed(found[1], re.findall(_NUMBER, found[2])) if found else UNREADABLE


def _named(name: str) -> Colour | None:
    import webcolors

    try:
        return int(webcolors.name_to_hex(name)[1:], 16)
    except ValueError:
        return None


def _computed(function: str, numbers: list[tuple[str, str]]) -> Colour:
    if len(numbers) < 3:
        return UNREADABLE
    scales = (255, 255, 255, 1) if function == "rgb" else (360, 100, 100, 1)
    shares = [
        min(float(number) / (100 if percent else scale), 1)
        for (number, percent), scale in zip(numbers, scales, strict=False)
    ]
    if min(shares[3:], default=1) < FAINTEST:
        return CLEAR
    first, second, third = shares[:3]
    if function == "hsl":
        from colorsys import hls_to_rgb

        first, second, third = hls_to_rgb(h=first, s=second, l=third)
    return int.from_bytes(bytes(round(255 * share) for share in (first, second, third)))


def is_pale(colour: Colour | None) -> bool:
    """Whether it is hard to see on white."""
    return colour is not None and colour >= 0 and min(colour.to_bytes(3)) >= _PALE


def is_dark(colour: Colour | None) -> bool:
    """Whether black is hard to see on it."""
    return colour is not None and colour >= 0 and max(colour.to_bytes(3)) <= _DARK


def blends(ink: Colour, background: Colour) -> bool:
    if ink == CLEAR:
        return True
    if ink < 0 or background < 0:
        return False
    channels = zip(ink.to_bytes(3), background.to_bytes(3), strict=True)
    return all(abs(one - other) < _LEAST_CONTRAST for one, other in channels)
