"""The text that an HTML part shows, apart from the text that it hides."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from spamnb.mail.styles import (
    WHITE,
    Colour,
    Style,
    blends,
    hiding_selectors,
    read_colour,
    read_style,
)

_MAX_TAGS = 10_000
_MAX_SELECTORS = 50
_MAX_ANCESTORS = 40
# A preview line is hidden in most newsletters; more than that is padding.
_PREVIEW_CHARACTERS = 300

_TELLING_TAGS = "style,script,iframe,form,center,blockquote,map,meta"

# Words run on through inline tags and end at these.
_BLOCK = re.compile(
    r"<(?=/?(?:[pP]|[tT][dDhH]|[dD][iI][vV]|[bBhH][rR1-6]|[lL][iI]|d[dt]|option|center|blockquote|pre|section|table)[\s/>])"
)
_SPLIT_WORD = re.compile(r"<(?<=[a-zA-Z]<)(?:!--[^<>]*>|\w+[^<>]*></\w+>)[a-zA-Z]")
_LETTER_ENTITY = re.compile(
    r"&#(?:0*(?:6[5-9]|[78]\d|9[7-9]|1[01]\d|12[0-2])|[xX]0*[46][1-9a-fA-F]|[xX]0*[57][\daA]);"
)


class Page(NamedTuple):
    text: str
    links: list[str]
    images: list[str]
    markup: list[str]
    disguises: set[str]


def read_page(source: str) -> Page:
    source = _bounded(source)
    disguises = set()
    if _SPLIT_WORD.search(source):
        disguises.add("split-word")
    if _LETTER_ENTITY.search(source):
        disguises.add("entities")
    tree = LexborHTMLParser(_BLOCK.sub(" <", source))
    sheet = "".join(node.text() for node in tree.tags("style"))
    markup = list(dict.fromkeys(node.tag or "" for node in tree.css(_TELLING_TAGS)))
    tree.strip_tags(["style", "script", "title", "template", "noframes", "iframe"])
    if hidden := _remove_hidden(tree, sheet):
        disguises.add("hidden-text")
        if hidden > _PREVIEW_CHARACTERS:
            disguises.add("hidden-padding")
    links = [node.attrs.sget("href") for node in tree.css("[href]")]
    images = [node.attrs.sget("src") for node in tree.tags("img")]
    return Page(tree.text().strip(), links, images, markup, disguises)


def _bounded(source: str) -> str:
    tags = source.count("<")
    if tags > _MAX_TAGS:
        source = "<".join(source.split("<", _MAX_TAGS + 1)[:-1])
    if tags > 1000:
        # HTML5 reopens each unclosed formatting tag in every later block, which takes quadratic
        # memory. Under other names they are ordinary elements.
        source = re.sub(
            r"<(?=(?i:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])", "<x", source
        )
        source = re.sub(
            r"</(?=(?i:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s>])", "</x", source
        )
    return source


def _remove_hidden(tree: LexborHTMLParser, sheet: str) -> int:
    """Take out what a reader cannot see, and return how many characters that was."""
    unseen = tree.css(",".join(["[hidden]", *hiding_selectors(sheet)[:_MAX_SELECTORS]]))
    for node in tree.css("[style],[color]"):
        style = _style(node)
        if style.gone:
            unseen.append(node)
        elif style.tiny:
            unseen += _inheriting_text(node, "tiny")
        elif (
            style.colour
            and (style.background or min(style.colour) > 240)
            and blends(style.colour, _background(node))
        ):
            unseen += _inheriting_text(node, "colour")
    hidden = 0
    for node in reversed(unseen):  # children before their parents
        if node.parent is not None and node.tag not in ("html", "body"):
            hidden += len("".join(node.text().split()))
            node.decompose(recursive=False)
    return hidden


def _style(node: LexborNode) -> Style:
    attributes = node.attrs
    return read_style(attributes.sget("style") or "color:" + attributes.sget("color"))


def _inheriting_text(node: LexborNode, setting: str) -> list[LexborNode]:
    """The text under a node, down to the elements that set the size or colour for themselves."""
    found, open_nodes = [], [node]
    while open_nodes:
        for child in open_nodes.pop().iter(include_text=True, skip_empty=True):
            if child.is_text_node:
                found.append(child)
            elif child.is_element_node and getattr(_style(child), setting) is None:
                open_nodes.append(child)
    return found


def _background(node: LexborNode) -> Colour:
    ancestor: LexborNode | None = node
    for _ in range(_MAX_ANCESTORS):
        if ancestor is None or not ancestor.is_element_node:
            break
        attributes = ancestor.attrs
        painted = attributes.sget("bgcolor") or attributes.sget("background")
        if background := _style(ancestor).background or read_colour(painted):
            return background
        ancestor = ancestor.parent
    return WHITE
