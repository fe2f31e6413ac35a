"""An HTML page's text and links, sorted by how surely a reader sees them."""

import re
from itertools import pairwise
from typing import NamedTuple

from spamnb.mail.html.asides import Aside, asides, outlook_only, rough_reading
from spamnb.mail.html.cascade import cascade_of
from spamnb.mail.html.elements import COMMENT
from spamnb.mail.html.markup import Markup, decoded
from spamnb.mail.html.nesting import MOST_STEPS, Nesting
from spamnb.mail.html.sheets import css_of
from spamnb.mail.html.styles import DOUBTFUL, HIDDEN
from spamnb.mail.html.text import Text
from spamnb.mail.links import link_host

_MOST_TAGS = 70_000
_TAGS_A_STEP = 3  # the work of finding a look that has not been met
_MOST_LINKS = 1000
# A preview line is hidden in most newsletters; more than that is padding.
_PREVIEW_LETTERS = 300
_COUNTED_CHARACTERS = 5000
_LONGEST_CAPTION = 500

_ADDRESS_ATTRIBUTES = {
    **dict.fromkeys(["area", "base"], "href"),
    **dict.fromkeys(["button", "input"], "formaction"),
    **dict.fromkeys(["embed", "frame", "iframe"], "src"),
    "form": "action",
    "object": "data",
}
_LETTER_ENTITY = re.compile(
    r"""&\# (?: 0*+ (?: 6[5-9] | [78]\d | 9[07-9] | 1[01]\d | 12[0-2] ) (?!\d)     # &#65 is A
            | [xX] 0*+ (?: [46][1-9a-fA-F] | [57][\daA] ) (?![\da-fA-F]) )""",
    re.VERBOSE,
)


class Page(NamedTuple):
    texts: list[str]
    links: list[str]
    images: list[str]
    disguises: set[str]
    tags: int
    """A measure of the work that was done."""
    doubtful: list[str]
    """Text and addresses that some mail programs show, and others do not."""
    hidden: list[str]
    """Text and addresses that no mail program seems to show."""
    captions: list[tuple[str, str]]
    """The text and the target of each link whose text may hold an address."""


def read_page(source: str) -> Page:
    """SVG is read too. Time and memory are in proportion to the source."""
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._markup = markup = Markup(source, _MOST_TAGS)
        cascade = cascade_of("\n".join(map(css_of, markup.named("style"))))
        self._sheet = cascade.sheet
        self._nesting = Nesting(markup.tags, cascade.stylings(markup), not self._sheet.is_whole)
        self._text = Text(markup.tags, markup.runs, self._nesting)
        work = len(markup.tags) + _TAGS_A_STEP * min(len(markup.tags), MOST_STEPS)
        self._page = Page([], [], [], set(), work, [], [], [])
        self._unshown_links: dict[int, list[str]] = {DOUBTFUL: [], HIDDEN: []}

    def read(self) -> Page:
        page = self._page
        self._read_links()
        self._read_text()
        self._read_asides()
        for sight, texts in ((DOUBTFUL, page.doubtful), (HIDDEN, page.hidden)):
            hosts = dict.fromkeys(map(link_host, self._unshown_links[sight][:_MOST_LINKS]))
            texts += ["://" + host for host in hosts if host]
        if _LETTER_ENTITY.search(self._source):
            page.disguises.add("entities")
        return page

    def _read_text(self) -> None:
        page, text = self._page, self._text
        shown, doubtful, hidden = text.by_sight
        if letters := sum(map(str.isalnum, hidden[:_COUNTED_CHARACTERS])):
            page.disguises.add("hidden-text")
        if letters > _PREVIEW_LETTERS:
            page.disguises.add("hidden-padding")
        if text.has_split_word:
            page.disguises.add("split-word")
        page.texts.extend(filter(None, [shown]))
        page.doubtful.extend(filter(None, [doubtful]))
        if not shown:
            page.doubtful.extend(
                filter(None, [tag.value("alt") for tag in self._markup.named("img")])
            )
        if shown or page.images:
            page.hidden.extend(filter(None, [hidden]))
        else:  # nobody sends a blank page, so some mail program shows what was taken for hidden
            titles = [rough_reading(tag.content()).text for tag in self._markup.named("title")]
            page.doubtful.extend(filter(None, [hidden, *titles]))
        if text.has_mixed_word:
            page.hidden.append(text.whole())

    def _read_asides(self) -> None:
        """Text that lies outside the runs between tags, such as in comments."""
        outlook = outlook_only(self._markup.named(COMMENT))
        if any(map(str.isalpha, outlook.text)):
            self._page.disguises.add("outlook-only-text")
        for aside in (outlook, *asides(self._markup), Aside(self._sheet.generated_text, [])):
            self._page.doubtful.extend(filter(None, [aside.text]))
            self._unshown_links[DOUBTFUL] += aside.links

    def _read_links(self) -> None:
        page, markup, looks = self._page, self._markup, self._nesting.edges
        tags, places = markup.tags, markup.places
        pictures = {
            place
            for place in (places["img"] + places["image"])[:_MOST_LINKS]
            if looks[place].usual.box != HIDDEN
        }
        page.images.extend(map(markup.address, sorted(pictures)))
        edges = sorted(places["a"] + places["/a"])[: 2 * _MOST_LINKS]
        for start, end in pairwise([*edges, len(self._text.shown_runs)]):
            if tags[start].name == "a" and (target := markup.address(start)):
                caption = "".join(self._text.shown_runs[start:end]).strip()
                if caption or not pictures.isdisjoint(range(start, end)):
                    page.links.append(target)
                else:
                    self._unshown_links[max(looks[start].sight, DOUBTFUL)].append(target)
                if "." in caption or "&" in caption:
                    page.captions.append((decoded(caption[:_LONGEST_CAPTION]), target))
        for name in filter(places.get, _ADDRESS_ATTRIBUTES):
            targets = [tag.value(_ADDRESS_ATTRIBUTES[name]) for tag in self._markup.named(name)]
            page.links.extend(filter(None, targets[:_MOST_LINKS]))
        for tag in self._markup.named("meta"):
            if "refresh" in tag.source.lower():  # content="0; url=https://shop.example"
                page.links.append(tag.value("content").partition("=")[2].strip("'\""))
