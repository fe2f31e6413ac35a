"""Whether a Word file's formatting leaves text plain: dark on light, and of a legible size."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from spamnb.mail.documents import SMALLEST_LEGIBLE_POINTS
from spamnb.mail.html.colours import is_dark, is_pale, read_colour

_OFF = ("0", "false", "off")
# The least legible values: in half points, per cent of the usual width, twentieths of a point.
_LEAST = {"sz": 2 * SMALLEST_LEGIBLE_POINTS, "w": 30, "spacing": -60}
_MOST_GENERATIONS = 20  # of styles that are based on one another


class Styles:
    """Formatting that might hide text counts even where later formatting undoes it."""

    def __init__(self, sheet: Element) -> None:
        self._odd: set[str] = set()
        styles = [each for each in sheet if local_name(each) == "style"]
        for _ in range(_MOST_GENERATIONS):
            odd = {_values(each).get("styleId", "") for each in styles if self._hides(each)}
            if odd == self._odd:
                break
            self._odd = odd
        defaults = [each for each in sheet if local_name(each) == "docDefaults"]
        defaults += [each for each in styles if _values(each).get("default", "0") not in _OFF]
        self._are_defaults_plain = not any(map(self._hides, defaults))

    def are_plain(self, settings: Iterable[Element]) -> bool:
        return self._are_defaults_plain and not any(map(self._may_hide, settings))

    def _hides(self, style: Element) -> bool:
        return any(map(self._may_hide, style.iter()))

    def _may_hide(self, setting: Element) -> bool:
        name, values = local_name(setting), _values(setting)
        value = values.get("val", "")
        if name in ("pStyle", "rStyle", "basedOn"):
            return value in self._odd
        if name in ("vanish", "specVanish"):
            return value not in _OFF
        if name == "textFill":  # an effect, which may be transparent
            return True
        if name == "color":
            is_paper = values.get("themeColor", "").startswith(("background", "light"))
            return is_paper or is_pale(read_colour(value.lower()))
        if name in ("shd", "highlight"):
            return is_dark(read_colour(values.get("fill", value).lower()))
        number = re.match(r"-?[0-9]{1,9}", value) if name in _LEAST else None
        return bool(number and int(number[0]) < _LEAST[name])


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _values(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}
