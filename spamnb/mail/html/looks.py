"""How the text in an element looks.

Mail programs differ, so each look is worked out twice: as most of them show it, and as the others
may, with the rules for special screens and without background pictures. Text that shows in only
one of the two is doubtful.
"""

from functools import lru_cache
from typing import NamedTuple

from spamnb.mail.html import svg
from spamnb.mail.html.cascade import Styling
from spamnb.mail.html.colours import BLACK, PICTURE, UNREADABLE, WHITE, Colour, blends
from spamnb.mail.html.memo import BUDGET
from spamnb.mail.html.styles import DOUBTFUL, HIDDEN, SHOWN, USUAL_FONT_PIXELS, Style

_SMALLEST_LEGIBLE_PIXELS = 3
_BYTES_A_STEP = 500


class Ink(NamedTuple):
    """What an element passes on to its text, in one kind of mail program."""

    box: int = SHOWN
    invisible: bool = False
    font_pixels: float = USUAL_FONT_PIXELS
    colour: Colour = BLACK
    background: Colour = WHITE
    is_backwards: bool = False
    is_flat: bool = False
    is_unfilled: bool = False
    region: int = svg.OUTSIDE


class Look:
    __slots__ = ("children", "gap", "is_block", "names", "sight", "unusual", "usual")

    def __init__(self, usual: Ink, unusual: Ink, names: int, is_block: bool) -> None:
        self.usual, self.unusual, self.is_block = usual, unusual, is_block
        self.names = names
        """The sheet's mask of the names on the element and its ancestors."""
        sight = _sight(usual)
        self.sight = sight if sight == _sight(unusual) else DOUBTFUL
        """Whether its text is SHOWN, DOUBTFUL or HIDDEN."""
        self.gap = " " if is_block and usual.box != HIDDEN else ""
        """What its edges put between the shown words."""
        self.children: dict[Styling, Look] = {}
        """The looks that have been worked out from this one."""


class Looks:
    """The looks that have been met, each as one object that leads to its children."""

    def __init__(self) -> None:
        self._known: dict[tuple[Ink, Ink, int, bool], Look] = {}
        self.blank_page = Look(Ink(), Ink(), 0, is_block=True)
        self.unknown = Look(Ink(DOUBTFUL), Ink(DOUBTFUL), 0, is_block=True)

    def clear(self) -> None:
        """Looks lead to each other in circles, which Python would be slow to free."""
        for look in (self.blank_page, self.unknown, *self._known.values()):
            look.children.clear()
        self._known.clear()

    def work_out(self, parent: Look, styling: Styling) -> Look:
        BUDGET.spent += _BYTES_A_STEP
        usual_style, unusual_style = styling.styles(parent.names)
        usual = _restyled(parent.usual, usual_style, styling.svg_role)
        if usual_style.has_picture:
            usual = usual._replace(background=PICTURE)
        unusual = parent.unusual
        # In the quirks mode that some programs show mail in, a table's size starts afresh.
        if styling.is_table and unusual.font_pixels < _SMALLEST_LEGIBLE_PIXELS:
            unusual = unusual._replace(font_pixels=USUAL_FONT_PIXELS)
        unusual = _restyled(unusual, unusual_style, styling.svg_role)
        is_line = usual.region == svg.LETTERING and styling.svg_role in (svg.TEXT, svg.LINE)
        key = (usual, unusual, parent.names | styling.names, usual_style.is_block or is_line)
        look = self._known.get(key) or self._known.setdefault(key, Look(*key))
        parent.children[styling] = look
        return look


@lru_cache(maxsize=4096)
def _sight(ink: Ink) -> int:
    is_tiny = ink.font_pixels < _SMALLEST_LEGIBLE_PIXELS
    if ink.invisible or is_tiny or blends(ink.colour, ink.background):
        return HIDDEN
    is_drawn = ink.region == svg.OUTSIDE or (ink.region == svg.LETTERING and not ink.is_unfilled)
    is_sure = is_drawn and not ink.is_flat and UNREADABLE not in (ink.colour, ink.background)
    return max(ink.box, SHOWN if is_sure else DOUBTFUL)


@lru_cache(maxsize=4096)
def _restyled(ink: Ink, style: Style, svg_role: int) -> Ink:
    return Ink(
        max(ink.box, style.box),
        ink.invisible if style.invisible is None else style.invisible,
        ink.font_pixels * style.font_scale if style.font_pixels is None else style.font_pixels,
        ink.colour if style.colour is None else style.colour,
        ink.background if style.background is None else style.background,
        ink.is_backwards or style.is_backwards,
        ink.is_flat if style.is_flat is None else style.is_flat,
        ink.is_unfilled if style.is_unfilled is None else style.is_unfilled,
        svg.region_inside(ink.region, svg_role),
    )
