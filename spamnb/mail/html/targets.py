"""The addresses in a page's links, images, frames and forms."""

from itertools import pairwise

from spamnb.mail.html.looks import Look
from spamnb.mail.html.markup import Markup, decoded
from spamnb.mail.html.styles import HIDDEN

_LONGEST_CAPTION = 500
_ADDRESS_ATTRIBUTES = {
    **dict.fromkeys(["area", "base"], "href"),
    **dict.fromkeys(["button", "input"], "formaction"),
    **dict.fromkeys(["embed", "frame", "iframe"], "src"),
    "form": "action",
    "object": "data",
}


class Targets:
    """`looks` has the look of each tag's element, and `shown_runs` the shown text after each tag."""

    def __init__(self, markup: Markup, looks: list[Look], shown_runs: list[str]) -> None:
        places = markup.places
        pictures = [at for at in places["img"] + places["image"] if looks[at].usual.box != HIDDEN]
        self.images = list(map(markup.address, pictures))
        self.links: list[str] = []
        self.empty_links: list[str] = []
        """Those that show neither text nor an image."""
        self.hidden_links: list[str] = []
        self.captions: list[tuple[str, str]] = []
        self._read_anchors(markup, looks, shown_runs, set(pictures))
        self._read_others(markup)

    def _read_anchors(
        self, markup: Markup, looks: list[Look], shown_runs: list[str], pictures: set[int]
    ) -> None:
        edges = sorted(markup.places["a"] + markup.places["/a"])
        for start, end in pairwise([*edges, len(shown_runs)]):
            if markup.tags[start].is_end or not (target := markup.address(start)):
                continue
            caption = "".join(shown_runs[start:end])
            if caption or not pictures.isdisjoint(range(start, end)):
                self.links.append(target)
            elif looks[start].sight == HIDDEN:
                self.hidden_links.append(target)
            else:
                self.empty_links.append(target)
            if "." in caption or "&" in caption:
                self.captions.append((decoded(caption.strip()[:_LONGEST_CAPTION]), target))

    def _read_others(self, markup: Markup) -> None:
        for name in filter(markup.places.get, _ADDRESS_ATTRIBUTES):
            targets = [tag.value(_ADDRESS_ATTRIBUTES[name]) for tag in markup.named(name)]
            self.links += filter(None, targets)
        for tag in markup.named("meta"):
            if tag.attributes.get("http-equiv", "").lower() == "refresh":
                # content="0; url=https://shop.example"
                self.links.append(tag.value("content").partition("=")[2].strip("'\""))
