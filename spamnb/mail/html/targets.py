"""The addresses in a page's links, images, frames and forms."""

from itertools import pairwise

from spamnb.mail.html.looks import Look
from spamnb.mail.html.markup import Markup, Outline, decoded
from spamnb.mail.html.styles import HIDDEN

_LONGEST_CAPTION = 500
_ADDRESS_ATTRIBUTES = {
    **dict.fromkeys(["area", "base"], "href"),
    **dict.fromkeys(["button", "input"], "formaction"),
    **dict.fromkeys(["embed", "frame", "iframe"], "src"),
    "form": "action",
    "object": "data",
}


class TargetPlaces:
    """Where among its tags a page has them. `looks` has the look of each tag's element."""

    def __init__(self, outline: Outline, looks: list[Look]) -> None:
        tags, places = outline.tags, outline.places
        images = places["img"] + places["image"]
        self.pictures = [place for place in images if looks[place].usual.box != HIDDEN]
        pictures, edges = set(self.pictures), sorted(places["a"] + places["/a"])
        self.anchors = [
            (start, end, not pictures.isdisjoint(range(start, end)), looks[start].sight == HIDDEN)
            for start, end in pairwise([*edges, len(tags)])
            if not tags[start].is_end
        ]
        """The start and end of each link, whether it holds a picture, and whether it is hidden."""
        self.other_links = _other_links(outline)


class Targets:
    """`shown_runs` has the shown text after each tag."""

    def __init__(self, markup: Markup, places: TargetPlaces, shown_runs: list[str]) -> None:
        self.images = list(map(markup.address, places.pictures))
        self.links: list[str] = []
        self.empty_links: list[str] = []
        """Those that show neither text nor an image."""
        self.hidden_links: list[str] = []
        self.captions: list[tuple[str, str]] = []
        for start, end, has_picture, is_hidden in places.anchors:
            if not (target := markup.address(start)):
                continue
            caption = "".join(shown_runs[start:end])
            if caption or has_picture:
                self.links.append(target)
            elif is_hidden:
                self.hidden_links.append(target)
            else:
                self.empty_links.append(target)
            if "." in caption or "&" in caption:
                self.captions.append((decoded(caption.strip()[:_LONGEST_CAPTION]), target))
        self.links += places.other_links


def _other_links(outline: Outline) -> list[str]:
    links: list[str] = []
    for name in filter(outline.places.get, _ADDRESS_ATTRIBUTES):
        links += filter(None, [tag.value(_ADDRESS_ATTRIBUTES[name]) for tag in outline.named(name)])
    for tag in outline.named("meta"):
        if tag.attributes.get("http-equiv", "").lower() == "refresh":
            # content="0; url=https://shop.example"
            links.append(tag.value("content").partition("=")[2].strip("'\""))
    return links
