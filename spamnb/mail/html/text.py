"""Sort a page's text by how surely a reader sees it, with words joined as they appear."""

from itertools import compress, count

from spamnb.mail.html.elements import BLOCKS
from spamnb.mail.html.markup import Tag, decoded
from spamnb.mail.html.nesting import Nesting
from spamnb.mail.html.styles import DOUBTFUL, HIDDEN, SHOWN
from spamnb.mail.html.svg import UNDRAWN


class Text:
    """`runs` holds the text after each tag."""

    def __init__(self, tags: tuple[Tag, ...], runs: list[str], nesting: Nesting) -> None:
        self._tags, self._runs = tags, runs
        self._inside, self._edges = nesting.inside, nesting.edges
        self.has_split_word = False
        """Whether a comment or an empty element stands between two letters."""
        self.has_mixed_word = False
        """Whether a word is partly shown and partly not."""
        self._places = list(compress(count(), map(str.strip, runs)))
        self.shown_runs = [""] * len(runs)
        """`runs` without those that are blank or not surely shown."""
        self.shown, self.doubtful, self.hidden = self._sorted()

    def _sorted(self) -> list[str]:
        runs, inside, edges = self._runs, self._inside, self._edges
        pieces: list[list[str]] = [[], [], []]
        last_places, last_sight = [-1, -1, -1], SHOWN
        for place in self._places:
            look, edge, run = inside[place], edges[place], runs[place]
            sight = look.sight
            if look.usual.is_backwards:
                run = decoded(run)[::-1]
            if sight == SHOWN:
                self.shown_runs[place] = run
            joint = " "
            if not (run[0].isspace() or edge.gap):
                if sight != last_sight and self._touch(last_places[last_sight], place, HIDDEN):
                    self.has_mixed_word = True
                if sight in (SHOWN, last_sight) and self._touch(last_places[sight], place, sight):
                    self.has_split_word |= self._has_filler(last_places[sight], place)
                    joint = ""
            pieces[sight] += joint, run
            last_places[sight], last_sight = place, sight
        return [decoded("".join(pieces[sight])).strip() for sight in (SHOWN, DOUBTFUL, HIDDEN)]

    def _touch(self, first: int, second: int, sight: int) -> bool:
        """Whether two runs touch, for a reader who sees all text up to this `sight`."""
        runs = self._runs
        if first < 0 or runs[first][-1].isspace() or runs[second][0].isspace():
            return False
        for place in range(second, first, -1):
            edge = self._edges[place]
            if edge.gap or (sight != SHOWN and edge.sight <= sight and self._would_be_block(place)):
                return False
            if place < second and runs[place] and self._inside[place].sight <= sight:
                return False
        return True

    def _would_be_block(self, place: int) -> bool:
        """Whether a tag's element is a block, or would be one if it were displayed."""
        edge, name = self._edges[place], self._tags[place].name.lstrip("/")
        is_apart = name in BLOCKS or edge.usual.region == UNDRAWN
        return edge.is_block or (edge.usual.box == HIDDEN and is_apart)

    def _has_filler(self, first: int, second: int) -> bool:
        if not (self._runs[first][-1].isalpha() and self._runs[second][0].isalpha()):
            return False
        between = self._tags[first + 1 : second + 1]
        ends = [tag.is_end for tag in between]
        # Without an empty element, end tags would all come before start tags.
        return any(tag.is_empty for tag in between) or ends != sorted(ends, reverse=True)

    def whole(self) -> str:
        """The text as if all of it were shown."""
        pieces: list[str] = []
        for last, place in zip([-1, *self._places], self._places, strict=False):
            pieces += "" if self._touch(last, place, HIDDEN) else " ", self._runs[place]
        return decoded("".join(pieces))
