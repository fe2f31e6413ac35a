"""The style of one element: the browser's own, then its attributes, the sheet and its `style`."""

from functools import lru_cache
from itertools import islice

from spamnb.mail.html import svg
from spamnb.mail.html.colours import LINK_BLUE
from spamnb.mail.html.elements import BLOCKS
from spamnb.mail.html.markup import Outline, Tag
from spamnb.mail.html.memo import BUDGET, Memo
from spamnb.mail.html.sheets import Rule, Sheet
from spamnb.mail.html.styles import DECLARATIONS, Declarations, Pairs, Style, plain_css, style_of

_MOST_STYLED_TAGS = 3000  # that differ, in one page
_BYTES_A_RULE, _BYTES_A_STYLING = 500, 100
_IN_DOUBT = "display:var(--unknown);"
_BROWSER_STYLES = {
    **dict.fromkeys([*BLOCKS, "br", "img", "input", "sup", "textarea"], "display:block;"),
    **dict.fromkeys(["template", "datalist", "rp", "defs", "desc", "metadata"], "display:none;"),
    # These show what they hold only on a click, or where the mail program does not know them.
    **dict.fromkeys(["audio", "canvas", "details", "dialog", "object", "video", "xml"], _IN_DOUBT),
    "bdo": "unicode-bidi:bidi-override;",
}
_ATTRIBUTE_STYLES = {
    "bgcolor": "background-color:{};",
    "background": "background-image:url;",
    "dir": "direction:{};",
    "hidden": "display:none;",
    "popover": _IN_DOUBT,
}
_ATTRIBUTE_STYLES_BY_TAG = {
    "a": _ATTRIBUTE_STYLES | {"href": f"color:#{LINK_BLUE:06x};"},
    "body": _ATTRIBUTE_STYLES | {"text": "color:{};"},
    "font": _ATTRIBUTE_STYLES | {"color": "color:{};", "size": "font-size:medium;"},
}


class Styling:
    """All that a tag and the sheet say about an element, wherever it may lie."""

    __slots__ = ("_defaults", "_inline", "is_table", "names", "rules", "svg_role")

    def __init__(
        self,
        defaults: Pairs,
        inline: Declarations,
        rules: tuple[Rule, ...],
        names: int,
        is_table: bool,
        svg_role: int,
    ) -> None:
        self._defaults, self._inline, self.rules, self.is_table = defaults, inline, rules, is_table
        self.svg_role = svg_role
        self.names = names
        """The sheet's mask of the element's names that rules ask of ancestors."""

    def styles(self, around: int) -> tuple[Style, Style]:
        """As most mail programs work it out, and as others may, under ancestors with these names."""
        if not self.rules:
            style = style_of(self._defaults + self._inline.normal + self._inline.important)
            return style, style
        rules = [rule for rule in self.rules if not rule.of_ancestors & ~around]
        sure = [rule for rule in rules if rule.is_sure]
        usual = self._style(sure)
        return usual, usual if len(sure) == len(rules) else self._style(rules)

    def _style(self, rules: list[Rule]) -> Style:
        values = dict(self._defaults)
        for rule in rules:
            values.update(rule.declarations.normal)
        values.update(self._inline.normal)
        for rule in rules:
            values.update(rule.declarations.important)
        values.update(self._inline.important)
        return style_of(tuple(values.items()))


# Equal stylings are then one object, which is quick to look up.
_styling = lru_cache(maxsize=2048)(Styling)
_UNKNOWN = Styling((), DECLARATIONS[_IN_DOUBT], (), 0, is_table=False, svg_role=svg.OTHER)


class Cascade(dict[Tag, Styling]):
    """The styling of each tag under one style sheet."""

    def __init__(self, css: str) -> None:
        self.sheet = Sheet(css)
        BUDGET.spent += _BYTES_A_RULE * self.sheet.rule_count

    def __missing__(self, tag: Tag) -> Styling:
        BUDGET.spent += _BYTES_A_STYLING
        styling = self[tag] = _cascade(tag, self.sheet)
        return styling

    def stylings(self, outline: Outline) -> list[Styling]:
        """The styling of each of a page's tags."""
        tags = outline.tags
        if len(tags) <= _MOST_STYLED_TAGS:
            found = list(map(self.__getitem__, tags))
        else:
            first = dict.fromkeys(tag.source for tag in tags)
            styled = set(islice(first, _MOST_STYLED_TAGS))
            found = [self[tag] if tag.source in styled else _UNKNOWN for tag in tags]
        followers = [
            place + 1 for name in sorted(self.sheet.followed) for place in outline.places[name]
        ]
        for place in followers[:_MOST_STYLED_TAGS]:
            if place < len(tags):
                found[place] = _cascade(tags[place], self.sheet, follows=tags[place - 1].name)
        return found


CASCADES = Memo(Cascade)


def _cascade(tag: Tag, sheet: Sheet, follows: str = "") -> Styling:
    if tag.is_end:  # it starts no element
        return _UNKNOWN
    rules: tuple[Rule, ...] = ()
    names = 0
    if sheet.rule_count:
        if not (found := sheet.rules_for(tag, follows)):
            return _UNKNOWN
        rules, names = found
    css = _BROWSER_STYLES.get(tag.name, "")
    templates = _ATTRIBUTE_STYLES_BY_TAG.get(tag.name, _ATTRIBUTE_STYLES)
    for name in tag.attributes:
        if template := templates.get(name):
            css += template.format(_one_value(tag.value(name))) if "{}" in template else template
    if svg_role := svg.role_of(tag):
        css += "".join(f"{name}:{_one_value(value)};" for name, value in svg.attribute_styles(tag))
    inline = DECLARATIONS[tag.value("style")]
    return _styling(DECLARATIONS[css].normal, inline, rules, names, tag.name == "table", svg_role)


def _one_value(attribute: str) -> str:
    """An attribute must not add a declaration, nor start a comment that hides the next."""
    return plain_css(attribute).partition(";")[0]
