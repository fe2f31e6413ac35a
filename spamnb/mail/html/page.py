"""The text that an HTML part shows, apart from the text that it hides."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from spamnb.mail.html.hidden import remove_hidden
from spamnb.mail.html.limits import quick_pieces
from spamnb.mail.html.styles import read_sheet
from spamnb.mail.html.word_gaps import has_split_word, has_tags_in_word, space_blocks

_MAX_SHEET_CHARACTERS = 200_000
# A preview line is hidden in most newsletters; more than that is padding.
_PREVIEW_LETTERS = 300

_CODE_TAGS = ["style", "script"]
_UNSHOWN_TAGS = [*_CODE_TAGS, "title", "template", "noframes", "iframe"]
_LETTER_ENTITY = re.compile(
    r"&#(?:0*(?:6[5-9]|[78]\d|9[07-9]|1[01]\d|12[0-2])|[xX]0*[46][1-9a-fA-F]|[xX]0*[57][\daA])(?!\d)"
)


class Page(NamedTuple):
    texts: list[str]
    links: list[str]
    images: list[str]
    disguises: set[str]
    tags: int
    doubtful: list[str]
    hidden: list[str]
    captions: list[tuple[str, str]]


def read_page(source: str) -> Page:
    page = Page([], [], [], set(), source.count("<"), [], [], [])
    if _LETTER_ENTITY.search(source):
        page.disguises.add("entities")
    source = _without_open_comments(source)
    # In most pages every tag may end a word, and it is slow to tell blocks from the others.
    gap = "" if has_tags_in_word(source, page.tags) else " "
    if not gap and has_split_word(source):
        page.disguises.add("split-word")
    pieces = quick_pieces(source, page.tags)
    sheet, hidden = "", 0
    for piece in pieces:
        tree = LexborHTMLParser(piece)
        sheet += "".join(node.text() for node in tree.tags("style"))
        page.links.extend(node.attrs.sget("src") for node in tree.tags("iframe"))
        tree.strip_tags(_UNSHOWN_TAGS)
        rules = read_sheet(sheet[:_MAX_SHEET_CHARACTERS])
        hidden += remove_hidden(tree, rules)
        if not gap:
            space_blocks(tree, rules)
        pictures = tree.tags("img")
        page.links.extend([node.attrs.sget("href") for node in tree.css("[href]")])
        page.images.extend([node.attrs.sget("src") for node in pictures])
        if (
            text := tree.text(separator=gap).strip()
            or " ".join(n.attrs.sget("alt") for n in pictures).strip()
        ):
            page.texts.append(text)
    if hidden:
        page.disguises.add("hidden-text")
    if hidden > _PREVIEW_LETTERS:
        page.disguises.add("hidden-padding")
    # Nobody sends a blank page, so some mail program shows what was taken for hidden.
    if not page.texts and not page.images and (text := _all_text(pieces[0])):
        page.texts.append(text)
    return page


def _all_text(source: str) -> str:
    tree = LexborHTMLParser(source)
    tree.strip_tags(_CODE_TAGS)
    return tree.text(separator=" ").strip()


def _without_open_comments(source: str) -> str:
    """Some mail programs end a comment that is never closed at the next ">"."""
    if source.find("-->", max(source.rfind("<!--"), 0)) >= 0:
        return source
    closed, mark, rest = source.rpartition("-->")
    return closed + mark + rest.replace("<!--", "<!")
