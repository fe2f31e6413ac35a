"""Where HTML ends a word: words run on through inline tags, and end at blocks and images."""

import re

from selectolax.lexbor import LexborHTMLParser

from spamnb.mail.styles import Sheet, read_style

_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,center,dd,details,div,dl,dt,fieldset,"
    "figcaption,figure,footer,form,h1,h2,h3,h4,h5,h6,header,hr,img,input,legend,li,main,marquee,"
    "nav,ol,option,p,pre,section,summary,table,td,textarea,th,ul"
)
_BLOCK_NAMES = frozenset(_BLOCKS.split(","))
_REST = r"[^>]{0,2000}+>"
_INLINE_END = rf"/(?!(?i:td|p|div|style|title)>){_REST}"
# A comment, or tags with no gap on either side, unless they begin by ending a block or a line.
_TAGS_IN_WORD = re.compile(
    rf"<(?<=[^\s>]<)(?:{_INLINE_END}<){{0,20}}+"
    rf"(?:!--|(?:{_INLINE_END}|(?!/|(?i:br)\b){_REST}(?:<{_REST}){{0,20}}+)(?![\s.,:!?)/]))"
)
_SPLIT_WORD = (
    rf"<(?<=[^\W\d]<)(?:!--.{{0,200}}?-->|!{_REST}|\w{_REST}(?:<{_REST}){{0,20}}?</{_REST})[^\W\d]"
)


def has_tags_in_word(source: str) -> bool:
    """May be true of a page that has none."""
    return _TAGS_IN_WORD.search(source) is not None


def has_split_word(source: str) -> bool:
    """Whether a comment or an empty element stands between two letters."""
    return re.search(_SPLIT_WORD, source) is not None


def space_blocks(tree: LexborHTMLParser, sheet: Sheet) -> None:
    block_names = sheet.showing("block")
    for node in tree.css(f'{_BLOCKS},[style*="display" i]{",[class]" if block_names else ""}'):
        attributes = node.attrs
        is_block = read_style(attributes.sget("style")).block
        if is_block is None:
            classes = ("." + name for name in attributes.sget("class").lower().split())
            is_block = node.tag in _BLOCK_NAMES or not block_names.isdisjoint(classes)
        if is_block:
            node.insert_before(" ")
            node.insert_after(" ")
