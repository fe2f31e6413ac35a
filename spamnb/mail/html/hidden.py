"""Take the text that no reader can see out of an HTML tree."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from spamnb.mail.html.styles import (
    UNKNOWN,
    WHITE,
    Colour,
    Sheet,
    Style,
    blends,
    is_pale,
    read_colour,
    read_style,
)

_MAX_ANCESTORS = 40
_COUNTED_CHARACTERS = 500
_COLOUR_ATTRIBUTES = {"font": "color", "body": "text"}
_HIDDEN_ATTRIBUTE = read_style("display:none")


def remove_hidden(tree: LexborHTMLParser, sheet: Sheet) -> int:
    """Returns how many letters and digits were hidden."""
    nodes = tree.css("[style]")
    styles = map(read_style, [node.attrs.sget("style") for node in nodes])
    styled = list(zip(nodes, styles, strict=True))
    styled += [(node, _style(node)) for node in tree.css("font[color],body[text]")]
    # Looking for the background is slow, so it is done only for colours that one may have.
    painted = {style.background for _, style in styled}
    painted.update(read_colour(node.attrs.sget("bgcolor")) for node in tree.css("[bgcolor]"))
    for selector, rule in {"[hidden]": _HIDDEN_ATTRIBUTE, **sheet.hiding}.items():
        styled += [(node, _under(rule, _style(node))) for node in tree.css(selector)]
    unseen: list[LexborNode] = []
    walked: set[tuple[int, str]] = set()
    backgrounds: dict[int, Colour] = {}
    for node, (gone, invisible, tiny, colour, background, _) in styled:
        if gone and not _may_show(node, "gone", sheet, important=bool(_style(node).gone)):
            unseen.append(node)
        elif invisible or tiny:
            unseen += _inheriting_text(node, "tiny" if tiny else "invisible", sheet, walked)
        elif (
            colour
            and (colour in painted or is_pale(colour) or background)
            and blends(colour, _background(node, sheet, backgrounds))
        ):
            unseen += _inheriting_text(node, "colour", sheet, walked)
    hidden = 0
    for node in reversed(unseen):  # children before their parents
        if node.parent is not None and node.tag not in ("html", "body"):
            hidden += sum(map(str.isalnum, node.text(strip=True)[:_COUNTED_CHARACTERS]))
            node.decompose(recursive=False)
    return hidden


def _style(node: LexborNode) -> Style:
    attributes = node.attrs
    inline, colour = attributes.sget("style"), _COLOUR_ATTRIBUTES.get(node.tag or "")
    if colour and (value := attributes.sget(colour)):
        inline = f"color:{value};{inline}"
    return read_style(inline)


def _under(rule: Style, inline: Style) -> Style:
    """What is left of a rule's ways to hide once the element's own style has had its say."""
    return Style(
        rule.gone and inline.gone is None,
        rule.invisible and inline.invisible is None,
        rule.tiny and inline.tiny is None,
        None if inline.colour or rule.background else rule.colour,
        None,
    )


def _may_show(node: LexborNode, setting: str, sheet: Sheet, important: bool = False) -> bool:
    """Whether the style sheet has a rule, for any screen, that may undo this way of hiding."""
    if not (names := sheet.showing(setting, important)):
        return False
    attributes = node.attrs
    own = ["." + name for name in attributes.sget("class").lower().split()]
    own.append("#" + attributes.sget("id").lower())
    if setting != "gone":  # style sheets set `display` for whole tags as a matter of course
        own += ("*", node.tag or "")
    return not names.isdisjoint(own)


def _inheriting_text(
    node: LexborNode, setting: str, sheet: Sheet, walked: set[tuple[int, str]]
) -> list[LexborNode]:
    """The text under a node, down to the elements that have a setting of their own."""
    is_inline = getattr(_style(node), setting) is not None
    if (node.mem_id, setting) in walked or (not is_inline and _may_show(node, setting, sheet)):
        return []
    found, open_nodes = [], [node]
    for parent in open_nodes:
        walked.add((parent.mem_id, setting))
        for child in parent.iter(include_text=True, skip_empty=True):
            if child.is_text_node:
                found.append(child)
            elif child.is_element_node and _inherits(child, setting, sheet):
                open_nodes.append(child)
    return found


def _inherits(node: LexborNode, setting: str, sheet: Sheet) -> bool:
    if getattr(_style(node), setting) is not None:
        return False
    # Tables start afresh in the quirks mode that most mail is shown in.
    if setting != "invisible" and node.tag == "table":
        return False
    if setting == "tiny" and node.tag == "font" and "size" in node.attrs:
        return False
    if setting == "colour" and ("href" in node.attrs or _paint(node, sheet)):
        return False
    return not _may_show(node, setting, sheet)


def _background(
    node: LexborNode | None, sheet: Sheet, known: dict[int, Colour], depth: int = 0
) -> Colour:
    if node is None or not node.is_element_node:
        return WHITE
    if depth == _MAX_ANCESTORS:
        return UNKNOWN
    if (place := node.mem_id) not in known:
        known[place] = _paint(node, sheet) or _background(node.parent, sheet, known, depth + 1)
    return known[place]


def _paint(node: LexborNode, sheet: Sheet) -> Colour | None:
    """The element's own background."""
    attributes = node.attrs
    if attributes.sget("background"):
        return UNKNOWN
    if inline := _style(node).background:
        return inline
    if _may_show(node, "background", sheet):
        return UNKNOWN
    return read_colour(attributes.sget("bgcolor"))
