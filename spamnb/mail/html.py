"""The text that an HTML part shows, apart from the text that it hides."""

import re
from collections import Counter
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from spamnb.mail.hidden import remove_hidden
from spamnb.mail.styles import read_sheet

# The parser's work grows with the square of the tags, so a huge page is read in pieces.
_TAGS_A_PIECE, _MAX_PIECES = 8000, 4
_MAX_SHEET_CHARACTERS = 200_000
_MAX_REOPENED_TAGS = 100_000
_LONG_PAGE_CHARACTERS = 50_000
# A preview line is hidden in most newsletters; more than that is padding.
_PREVIEW_LETTERS = 300

_CODE_TAGS = ["style", "script"]
_UNSHOWN_TAGS = [*_CODE_TAGS, "title", "template", "noframes", "iframe"]
_FORMATTING = (
    r"(?=[^tTdDpP]|[tT][tT])(?i:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
)

# Words run on through inline tags and end at these.
_BLOCK_NAME = (
    r"/?(?:[pP]|[tT][dDhH]|[dD](?i:iv|d|t)|[bBhH][rR1-6]|[lL][iI]|[oOuU][lL]|[tT](?i:able)"
    r"|[cC](?i:enter|aption)|[bB](?i:lockquote|utton)|[pP](?i:re)|[oO](?i:ption)"
    r"|section|article|header|footer|address)[\s/>]"
)
# Tags or a comment with no gap on either side, other than the commonest blocks.
_ENDS_WORD = r"(?i:/?(?:br|p|td|div)|/style|/title)\b"
_INLINE_TAG = rf"(?!{_ENDS_WORD})[^>]{{0,2000}}+>"
_TAGS_IN_WORD = re.compile(
    rf"<(?<=[^\s>]<)(?:!--|{_INLINE_TAG}(?:<{_INLINE_TAG}){{0,20}}+(?![\s.,:!?)/]|<{_ENDS_WORD}))"
)
_SPLIT_WORD = r"<(?<=[a-zA-Z]<)(?:!--[^<>]*+>|\w[^<>]*+></\w++>)[a-zA-Z]"
_LETTER_ENTITY = re.compile(
    r"&#(?:0*(?:6[5-9]|[78]\d|9[07-9]|1[01]\d|12[0-2])|[xX]0*[46][1-9a-fA-F]|[xX]0*[57][\daA]);"
)


class Page(NamedTuple):
    texts: list[str]
    links: list[str]
    images: list[str]
    disguises: set[str]
    tags: int


def read_page(source: str) -> Page:
    page = Page([], [], [], set(), source.count("<"))
    if _LETTER_ENTITY.search(source):
        page.disguises.add("entities")
    source, gap = _without_open_comments(source), " "
    # In most pages every tag may end a word, and it is slow to tell blocks from the others.
    if _TAGS_IN_WORD.search(source):
        source, gap = re.sub(f"<(?={_BLOCK_NAME})", " <", source), ""
        if re.search(_SPLIT_WORD, source):
            page.disguises.add("split-word")
    pieces = _pieces(source, page.tags)
    sheet, hidden = "", 0
    for piece in pieces:
        tree = LexborHTMLParser(piece)
        sheet += "".join(node.text() for node in tree.tags("style"))
        page.links.extend(node.attrs.sget("src") for node in tree.tags("iframe"))
        tree.strip_tags(_UNSHOWN_TAGS)
        hidden += remove_hidden(tree, read_sheet(sheet[:_MAX_SHEET_CHARACTERS]))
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
    if not page.texts and not page.images and (text := _all_text(pieces[0], gap)):
        page.texts.append(text)
    return page


def _all_text(source: str, gap: str) -> str:
    tree = LexborHTMLParser(source)
    tree.strip_tags(_CODE_TAGS)
    return tree.text(separator=gap).strip()


def _without_open_comments(source: str) -> str:
    """Some mail programs end a comment that is never closed at the next ">"."""
    if source.find("-->", max(source.rfind("<!--"), 0)) >= 0:
        return source
    closed, mark, rest = source.rpartition("-->")
    return closed + mark + rest.replace("<!--", "<!")


def _pieces(source: str, tags: int) -> list[str]:
    """The page in a form that is quick to parse: nearly always as it is, and in one piece."""
    if len(source) > _LONG_PAGE_CHARACTERS:
        # The quotes close whichever kind the cut left open.
        source = re.sub(r"(<[a-zA-Z][^>]{2000})[^>]*+>?", "\\1x'\"'>", source)
    if tags > _TAGS_A_PIECE:
        bare_pair = r"<((?!(?i:style|script|title))\w++)>([^<]*+)</\1>"
        source = re.sub(r"<(\w++)[^<>]*+>( ?)</\1>", r"\2", re.sub(bare_pair, r"\2", source))
    # HTML5 reopens each unclosed formatting tag in every later block. <wbr> is never left open.
    if _may_reopen_too_many(source, tags):
        source = re.sub(f"<{_FORMATTING}", "<wbr", source)
    if tags <= _TAGS_A_PIECE:
        return [source]
    pieces = re.findall(f"(?:<?[^<]*+){{1,{_TAGS_A_PIECE}}}", source)[:-1] or [""]
    del pieces[_MAX_PIECES // 2 : -_MAX_PIECES // 2]
    return pieces


def _may_reopen_too_many(source: str, tags: int) -> bool:
    """Each bound is closer and dearer than the last."""
    bearable = _MAX_REOPENED_TAGS / (tags or 1)
    return (
        tags / 4 > bearable
        and len(re.findall(f"<{_FORMATTING}", source)) > bearable
        and _most_unclosed(source) > bearable
    )


def _most_unclosed(source: str) -> int:
    open_tags: Counter[str] = Counter()
    most = depth = 0
    for closing, name in re.findall(f"<(/?)({_FORMATTING})", source):
        step = -bool(open_tags[name.lower()]) if closing else 1
        open_tags[name.lower()] += step
        depth += step
        most = max(most, depth)
    return most
