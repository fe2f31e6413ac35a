"""Where HTML ends a word: words run on through inline tags, and end at blocks and images."""

import re

from selectolax.lexbor import LexborHTMLParser

from spamnb.mail.html.styles import Sheet, read_style

_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,center,dd,details,div,dl,dt,fieldset,"
    "figcaption,figure,footer,form,h1,h2,h3,h4,h5,h6,header,hr,img,input,legend,li,main,marquee,"
    "nav,ol,option,p,pre,section,summary,sup,table,td,textarea,th,ul"
)
_BLOCK_NAMES = frozenset(_BLOCKS.split(","))
_REST = r"[^>]{0,2000}+>"
_INLINE_END = rf"/(?!(?i:td|p|div|style|title|sup|xml)>){_REST}"
_ANY_TAG = rf"(?>!--(?s:.{{0,1000}}?)-->|(?=!--)|{_REST})"
# A character that may be part of a word or of an entity for one, or a tag past these bounds.
_BEFORE, _AFTER = r"(?<=[^\s!-/:<-@]<)(?<!nbsp;<)", r"(?:!--|(?![\s!-%'-/:;=-@]|&nbsp))"
# Tags or comments with no gap on either side, unless they begin by ending a block or a line.
_TAGS_IN_WORD = re.compile(
    rf"<{_BEFORE}(?:{_INLINE_END}<){{0,8}}+"
    rf"(?:{_INLINE_END}|(?!/|(?i:br|sup)\b){_ANY_TAG}(?:<{_ANY_TAG}){{0,8}}+){_AFTER}"
)
_MOST_TAGS_SEARCHED = 5000
_SPLIT_WORD = (
    r"<(?<=[^\W\d]<)(?:!--.{0,200}?-->|![^<>]*+>|\w[^<>]*+>(?:<[^<>]*+>){0,20}?</[^<>]*+>)[^\W\d]"
)


def has_tags_in_word(source: str, tags: int) -> bool:
    """May be true of a page that has none."""
    return tags > _MOST_TAGS_SEARCHED or _TAGS_IN_WORD.search(source) is not None


def has_split_word(source: str) -> bool:
    """Whether a comment or an empty element stands between two letters."""
    return re.search(_SPLIT_WORD, source) is not None


def space_blocks(tree: LexborHTMLParser, sheet: Sheet) -> None:
    block_names = sheet.showing("block")
    for node in tree.css(f'{_BLOCKS},[style*="display" i]{",[class]" if block_names else ""}'):
        attributes = node.attrs
        is_block = read_style(attributes.sget("style")).block
        if is_block is None:
            is_block = node.tag in _BLOCK_NAMES or any(
                "." + name in block_names for name in attributes.sget("class").lower().split()
            )
        if is_block:
            node.insert_before(" ")
            node.insert_after(" ")
