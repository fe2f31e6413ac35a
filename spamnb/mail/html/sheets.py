"""A page's style sheet, as rules that are quick to match.

A selector is cut down to the names that it asks of an element (its tag, classes, id and attributes)
and those that it asks of the element's ancestors, in any order. Each name is one bit of a mask.
"""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from spamnb.mail.html.elements import EMPTY
from spamnb.mail.html.markup import Tag
from spamnb.mail.html.memo import Memo
from spamnb.mail.html.styles import DECLARATIONS, SHOWN, Declarations, plain_css, style_of

_MOST_CHARACTERS = 300_000
_MOST_RULES, _MOST_NAMES = 2000, 2000
_LONGEST_SELECTOR = 300
_GENERATED = r"""(?i)content\s*+:\s*+["']([^"']*+)"""  # p::before {content: "Buy"}
_ANY = "*"
_FOR_EVERY_SCREEN = r"@media\s+(?:only\s+)?(?:all|screen)\s*$"
_NOT_FOR_SCREENS = r"@(?:media\s+print\s*$|[\w-]*keyframes)"
# These style something that is not the element's text as it first appears.
_NOT_THE_TEXT = (
    r":(?:hover|active|focus|visited|:?before|:?after|:selection|:marker|:placeholder|:?-)"
)
_CLASS_AS_ATTRIBUTE = r"\[class[~*^]?=([\w-]+)\]"
_NAME = re.compile(r"(?<![:\w-])[\w-]++|[.#\[][\w-]++")  # p.note#top[title]:first-child gives four


class Selector(NamedTuple):
    own: list[str]
    of_ancestors: list[str]
    follows: str
    """The tag that must come just before the element, if any."""
    specificity: tuple[int, int, int]
    is_sure: bool
    """False if it asks more than is checked, such as :first-child."""


class Rule(NamedTuple):
    rank: tuple[bool, tuple[int, int, int], int]
    """Of two rules that set one property, the higher ranking counts."""
    own: int
    of_ancestors: int
    follows: str
    is_sure: bool
    """Whether it applies on every screen."""
    declarations: Declarations


class Sheet:
    def __init__(self, css: str) -> None:
        self._bits: dict[str, int] = {}
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        """By the last name that they ask of the element."""
        self._of_ancestors = 0
        self.followed: set[str] = set()
        """The tags that some rule asks an element to follow."""
        self.is_whole = len(css) <= _MOST_CHARACTERS
        """False if it was too large to read to its end."""
        # A quoted reply repeats its sheet, and the last copy of a rule is the one that counts.
        found = dict.fromkeys(reversed(_blocks(plain_css(css[:_MOST_CHARACTERS]))))
        for order, (text, declarations, is_sure) in enumerate(reversed(found)):
            if order == _MOST_RULES or len(self._bits) > _MOST_NAMES:
                self.is_whole = False
                break
            if selector := _SELECTORS[text]:
                self._add(selector, declarations, is_sure and selector.is_sure, order)
        self._asks_attributes = any(name[0] == "[" for name in self._bits)
        self.rule_count = sum(map(len, self._rules.values()))
        self.generated_text = (
            " ".join(re.findall(_GENERATED, css)) if "content" in css.lower() else ""
        )

    def _add(self, selector: Selector, declarations: Declarations, sure: bool, order: int) -> None:
        # If some screen may hide the text, no rule for another screen may overrule that.
        style = style_of(declarations.normal + declarations.important)
        prevails = not sure and (style.box != SHOWN or bool(style.invisible))
        own, of_ancestors = self._mask(selector.own), self._mask(selector.of_ancestors)
        self._of_ancestors |= of_ancestors
        self.followed.update(filter(None, [selector.follows]))
        rank = (prevails, selector.specificity, order)
        rule = Rule(rank, own, of_ancestors, selector.follows, sure, declarations)
        self._rules[selector.own[-1]].append(rule)

    def _mask(self, names: list[str]) -> int:
        return sum({self._bits.setdefault(name, 1 << len(self._bits)) for name in names})

    def rules_for(self, tag: Tag, follows: str) -> tuple[tuple[Rule, ...], int]:
        """The rules that ask no more of a tag than it has, and its names that rules ask of ancestors."""
        attributes = tag.attributes
        names = [_ANY, tag.name]
        if "class" in attributes:
            names += ["." + name for name in tag.value("class").lower().split()]
        if "id" in attributes:
            names.append("#" + tag.value("id").lower())
        if self._asks_attributes:
            names += ["[" + name for name in attributes]
        if self._bits.keys().isdisjoint(names):
            return (), 0
        own, candidates = 0, []
        for name in self._bits.keys() & names:
            own |= self._bits[name]
            candidates += self._rules.get(name, ())
        rules = [
            rule for rule in candidates if not rule.own & ~own and rule.follows in ("", follows)
        ]
        return tuple(sorted(rules)), own & self._of_ancestors


def _blocks(css: str) -> list[tuple[str, Declarations, bool]]:
    """Each selector with its declarations, and whether it is for every screen."""
    found = []
    conditions: list[bool | None] = [True]  # of the open blocks; None where no screen meets them
    for block in css.replace("<!--", "").replace("-->", "").split("}"):
        *preludes, body = block.split("{")
        preludes = [prelude.rpartition(";")[2].strip() for prelude in preludes]
        for prelude in preludes[:-1]:
            conditions.append(_condition(prelude, conditions[-1]))
        if not preludes:
            del conditions[max(len(conditions) - 1, 1) :]
        elif (is_sure := conditions[-1]) is not None and any(declarations := DECLARATIONS[body]):
            selectors = preludes[-1]
            if "(" in selectors:  # :is(a, b) and the like are not looked into
                selectors = re.sub(r"\([^()]*+\)", "", selectors)
            found += [(each.strip(), declarations, is_sure) for each in selectors.split(",")]
    return found


def _condition(prelude: str, outer: bool | None) -> bool | None:
    if outer is None or re.match(_NOT_FOR_SCREENS, prelude):
        return None
    return outer and re.match(_FOR_EVERY_SCREEN, prelude) is not None


def _read_selector(text: str) -> Selector | None:
    if not text or text[0] == "@" or (":" in text and re.search(_NOT_THE_TEXT, text)):
        return None
    is_sure = len(text) <= _LONGEST_SELECTOR
    text = text[-_LONGEST_SELECTOR:].replace(":root", "html").replace(":link", "[href]")
    if "=" in text:
        text = re.sub(_CLASS_AS_ATTRIBUTE, r".\1", text)
        is_sure = is_sure and "=" not in text
        text = re.sub(r"[~*^$|]?=[^\]]*+", "", text)
    is_sure = is_sure and not any(sign in text for sign in ":+~")
    steps = text.replace(">", " ").replace("+", " + ").replace("~", " ~ ").split() or [_ANY]
    own = _NAME.findall(steps[-1]) or [_ANY]
    of_ancestors = [
        name for step, after in pairwise(steps) if after not in "+~" for name in _NAME.findall(step)
    ]
    follows = ""
    if len(steps) > 2 and steps[-2] == "+" and steps[-3].isalnum():
        follows = steps[-3] if steps[-3] in EMPTY else "/" + steps[-3]
    starts = [name[0] for name in own + of_ancestors]
    ids, classes = starts.count("#"), starts.count(".") + starts.count("[")
    specificity = (ids, classes, len(starts) - ids - classes - starts.count(_ANY))
    return Selector(own, of_ancestors, follows, specificity, is_sure)


_SELECTORS = Memo(_read_selector, most_bytes=1_000_000)
