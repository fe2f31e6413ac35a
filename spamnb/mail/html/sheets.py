"""A page's style sheet, as rules that are quick to match: each name in it is one bit of a mask."""

import re
from collections import defaultdict
from typing import NamedTuple

from spamnb.mail.html.markup import Tag
from spamnb.mail.html.selectors import ANY, SELECTORS, Selector
from spamnb.mail.html.styles import DECLARATIONS, SHOWN, Declarations, plain_css, style_of

_MOST_CHARACTERS = 300_000
_MOST_RULES, _MOST_NAMES = 2000, 2000
_MOST_CANDIDATES = 60  # rules to try on one tag
_GENERATED = r"""content\s*+:\s*+["']([^"']*+)"""  # p::before {content: "Buy"}
_FOR_EVERY_SCREEN = r"@media\s+(?:only\s+)?(?:all|screen)\s*$"
_NOT_FOR_SCREENS = r"@(?:media\s+print\s*$|[\w-]*keyframes)"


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
            if selector := SELECTORS[text]:
                self._add(selector, declarations, is_sure and selector.is_sure, order)
        self._asks_attributes = any(name[0] == "[" for name in self._bits)
        self.rule_count = sum(map(len, self._rules.values()))
        generated = re.findall(_GENERATED, lowered) if "content" in (lowered := css.lower()) else []
        self.generated_text = " ".join(generated)

    def _add(self, selector: Selector, declarations: Declarations, sure: bool, order: int) -> None:
        # If some screen may hide the text, no rule for another screen may overrule that.
        style = style_of(declarations.normal + declarations.important)
        prevails = not sure and (style.box != SHOWN or bool(style.invisible))
        own, of_ancestors = self._mask(selector.own), self._mask(selector.of_ancestors)
        self._of_ancestors |= of_ancestors
        if selector.follows:
            self.followed.add(selector.follows)
        rank = (prevails, selector.specificity, order)
        rule = Rule(rank, own, of_ancestors, selector.follows, sure, declarations)
        self._rules[selector.own[-1]].append(rule)

    def _mask(self, names: list[str]) -> int:
        return sum({self._bits.setdefault(name, 1 << len(self._bits)) for name in names})

    def rules_for(self, tag: Tag, follows: str) -> tuple[tuple[Rule, ...], int] | None:
        """The rules that a tag meets, and the mask of its names that rules ask of ancestors.

        None if there are too many rules to try.
        """
        attributes = tag.attributes
        names = [ANY, tag.name]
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
            candidates += self._rules.get(name, [])[: _MOST_CANDIDATES + 1]
            if len(candidates) > _MOST_CANDIDATES:
                return None
        rules = [
            rule for rule in candidates if not rule.own & ~own and rule.follows in ("", follows)
        ]
        return tuple(sorted(rules)), own & self._of_ancestors


def css_of(style: Tag) -> str:
    """A <style> element's rules, under its `media` condition if it has one."""
    media = style.value("media")
    return f"@media {media} {{{style.content()}}}" if media else style.content()


def _blocks(css: str) -> list[tuple[str, Declarations, bool]]:
    """Each selector with its declarations, and whether it is for every screen."""
    found = []
    conditions: list[bool | None] = [True]  # of the open blocks; None where no screen meets them
    for block in css.replace("<!--", "").replace("-->", "").split("}"):
        *preludes, body = block.split("{")
        for prelude in preludes[:-1]:
            conditions.append(_condition(prelude.rpartition(";")[2].strip(), conditions[-1]))
        if not preludes:
            del conditions[max(len(conditions) - 1, 1) :]
        elif (is_sure := conditions[-1]) is not None and any(declarations := DECLARATIONS[body]):
            selectors = preludes[-1].rpartition(";")[2]
            if "(" in selectors:  # :is(a, b) and the like are not looked into
                selectors = re.sub(r"\([^()]*+\)", "", selectors)
            found += [(each.strip(), declarations, is_sure) for each in selectors.split(",")]
    return found


def _condition(prelude: str, outer: bool | None) -> bool | None:
    if outer is None or re.match(_NOT_FOR_SCREENS, prelude):
        return None
    return outer and re.match(_FOR_EVERY_SCREEN, prelude) is not None
