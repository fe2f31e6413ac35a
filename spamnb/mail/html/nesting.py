"""Follow which elements are open, by a short form of the HTML standard's rules.

No tree is built, and each tag costs a bounded amount.
"""

from spamnb.mail.html.cascade import Styling
from spamnb.mail.html.elements import BLOCKS, FORMATTING, TABLE_PARTS, Ending
from spamnb.mail.html.looks import Ink, Look, Looks
from spamnb.mail.html.markup import Tag
from spamnb.mail.html.memo import BUDGET
from spamnb.mail.html.styles import HIDDEN

MOST_STEPS = 3000  # looks worked out for one page
_MOST_SEARCHED = 20  # open elements, for the one that a tag ends
_MOST_REOPENED = 3
# What follows the end of the body is still shown in it.
_IGNORED = ("/body", "/html")
# A browser makes an element of these, even if they end nothing.
_ALWAYS_BLOCKS = ("/p", "/br")

_Element = tuple[Tag, Look, Styling]
_NO_ELEMENT = Look(Ink(), Ink(), 0, is_block=False)
_SHARED_LOOKS = Looks()
BUDGET.memos.append(_SHARED_LOOKS)


class Nesting:
    """For each tag, the look of the text after it, and that of the element that it starts or ends."""

    def __init__(self, tags: tuple[Tag, ...], stylings: list[Styling], is_in_doubt: bool) -> None:
        # A page that might reach the bound starts afresh, so that earlier mail cannot change it.
        self._looks = Looks() if len(tags) > MOST_STEPS else _SHARED_LOOKS
        self._steps_left = MOST_STEPS
        root = self._looks.unknown if is_in_doubt else self._looks.blank_page
        self._open: list[_Element] = [(tags[0], root, stylings[0])]
        self.inside: list[Look] = []
        self.edges: list[Look] = []
        self._follow(tags, stylings)
        if self._looks is not _SHARED_LOOKS:
            self._looks.clear()

    def _follow(self, tags: tuple[Tag, ...], stylings: list[Styling]) -> None:
        opened, inside, edges = self._open, self.inside, self.edges
        top, look, _ = opened[-1]
        for tag, styling in zip(tags, stylings, strict=True):
            if tag.is_end:
                if tag.name == top.end_name and tag.name not in _IGNORED:
                    edge = opened.pop()[1]
                else:
                    edge = self._end_other(tag)
                top, look, _ = opened[-1]
            else:
                if tag.ending and top.name not in tag.ending[1]:
                    self._end(tag.ending)
                    top, look, _ = opened[-1]
                edge = look.children.get(styling) or self._child(look, styling)
                if not tag.is_empty:
                    opened.append((tag, edge, styling))
                    top, look = tag, edge
            inside.append(look)
            edges.append(edge)

    def _child(self, parent: Look, styling: Styling) -> Look:
        """Past the bound on work, what would show is doubtful."""
        if known := parent.children.get(styling):
            return known
        if not self._steps_left:
            return parent if parent.usual.box == HIDDEN else self._looks.unknown
        self._steps_left -= 1
        return self._looks.work_out(parent, styling)

    def _end_other(self, tag: Tag) -> Look:
        """Act on an end tag that is not the innermost element's."""
        if tag.name in _IGNORED or not tag.ending:
            return _NO_ELEMENT
        ended = self._end(tag.ending)
        return ended or (self._looks.blank_page if tag.name in _ALWAYS_BLOCKS else _NO_ELEMENT)

    def _end(self, ending: Ending) -> Look | None:
        """End the nearest element that `ending` names, if one is open, and give its look."""
        opened, (ended, stops) = self._open, ending
        for depth in range(len(opened) - 1, max(len(opened) - 1 - _MOST_SEARCHED, 0), -1):
            name = opened[depth][0].name
            if name in ended:
                (_, look, _), *inner = opened[depth:]
                del opened[depth:]
                if name not in TABLE_PARTS:
                    self._reopen(inner[-_MOST_REOPENED:], blocks_too=name in FORMATTING)
                return look
            if name in stops:
                break
        return None

    def _reopen(self, elements: list[_Element], blocks_too: bool) -> None:
        for tag, _, styling in elements:
            if tag.name in FORMATTING or (blocks_too and tag.name in BLOCKS):
                self._open.append((tag, self._child(self._open[-1][1], styling), styling))
