"""Cut a CSS selector down to the names that it asks of an element and of its ancestors.

A name is a tag, a ".class", an "#id" or an "[attribute". The order of the ancestors is not kept.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from spamnb.mail.html.elements import EMPTY
from spamnb.mail.html.memo import Memo

ANY = "*"
_LONGEST = 300
# These style something other than the element's text as it first appears.
_NOT_THE_TEXT = (
    *(":hover", ":active", ":focus", ":visited"),
    *(":before", ":after", "::selection", "::marker", ":-webkit", ":-moz", ":-ms"),
)
_CLASS_AS_ATTRIBUTE = r"\[class[~*^]?=([\w-]+)\]"
_ATTRIBUTE_VALUE = r"[~*^$|]?=[^\]]*+"
_NAME = re.compile(r"(?<![:\w-])[\w-]++|[.#\[][\w-]++")  # p.note[title]:first-child has three


class Selector(NamedTuple):
    own: list[str]
    of_ancestors: list[str]
    follows: str
    """The tag that must come just before the element, if any."""
    specificity: tuple[int, int, int]
    is_sure: bool
    """False if it asks more than is checked, such as :first-child."""


def _read_selector(text: str) -> Selector | None:
    """None if it selects no text."""
    if not text or text[0] == "@":
        return None
    is_sure = len(text) <= _LONGEST
    text = text[-_LONGEST:]
    if ":" in text:
        if any(map(text.__contains__, _NOT_THE_TEXT)):
            return None
        text = text.replace(":root", "html").replace(":link", "[href]")
    if "=" in text:
        text, values = re.subn(_ATTRIBUTE_VALUE, "", re.sub(_CLASS_AS_ATTRIBUTE, r".\1", text))
        is_sure = is_sure and not values
    is_sure = is_sure and not (":" in text or "+" in text or "~" in text)
    steps = text.replace(">", " ").replace("+", " + ").replace("~", " ~ ").split() or [ANY]
    own = _NAME.findall(steps[-1])
    ancestors = [step for step, after in pairwise(steps) if after not in ("+", "~")]
    of_ancestors = _NAME.findall(" ".join(ancestors))
    ids, classes = text.count("#"), text.count(".") + text.count("[")
    specificity = (ids, classes, len(own) + len(of_ancestors) - ids - classes)
    return Selector(own or [ANY], of_ancestors, _tag_before(steps), specificity, is_sure)


def _tag_before(steps: list[str]) -> str:
    """ "img" for img + div, and "/p" for p + div."""
    if len(steps) < 3 or steps[-2] != "+" or not steps[-3].isalnum():
        return ""
    return steps[-3] if steps[-3] in EMPTY else "/" + steps[-3]


SELECTORS = Memo(_read_selector)
