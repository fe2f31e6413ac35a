"""An HTML page's text and links, sorted by how surely a reader sees them."""

import re
from typing import NamedTuple

from spamnb.mail.html.asides import rough_reading
from spamnb.mail.html.markup import Markup
from spamnb.mail.html.memo import BUDGET
from spamnb.mail.html.nesting import MOST_STEPS
from spamnb.mail.html.targets import Targets
from spamnb.mail.html.template import template_of
from spamnb.mail.html.text import Text
from spamnb.mail.links import link_host

_MOST_TAGS = 70_000
_TAGS_A_STEP = 3  # the work of finding a look that has not been met
_MOST_UNSHOWN_LINKS = 100
# A preview line is hidden in most newsletters; more than that is padding.
_PREVIEW_LETTERS = 300
_COUNTED_CHARACTERS = 5000
_LETTERS = re.compile(r"[^\W_]++")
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
    BUDGET.renew_if_spent()
    markup = Markup(source, _MOST_TAGS)
    template = template_of(markup.tags)
    text = Text(markup.tags, markup.runs, template.nesting)
    targets = Targets(markup, template.target_places, text.shown_runs)
    uncut = [rough_reading(markup.uncut)] if markup.uncut else []
    others = [template.outlook, *uncut, *template.asides]

    doubtful = [text.doubtful, template.generated_text, *(aside.text for aside in others)]
    hidden = [text.hidden]
    if not text.shown:
        doubtful += [tag.value("alt") for tag in template.outline.named("img")]
    if not (text.shown or text.doubtful or targets.images):
        # Nobody sends a blank page, so some mail program shows what was taken for hidden.
        titles = [rough_reading(tag.content()).text for tag in template.outline.named("title")]
        doubtful, hidden = doubtful + hidden + titles, []
    if text.has_mixed_word:
        hidden.append(text.whole())
    doubtful += _as_text(targets.empty_links + [link for aside in others for link in aside.links])
    hidden += _as_text(targets.hidden_links)
    return Page(
        texts=[text.shown] if text.shown else [],
        links=targets.links,
        images=targets.images,
        disguises=_disguises(source, text, template.outlook.text),
        tags=len(markup.tags) + _TAGS_A_STEP * min(len(markup.tags), MOST_STEPS),
        doubtful=list(filter(None, doubtful)),
        hidden=list(filter(None, hidden)),
        captions=targets.captions,
    )


def _as_text(links: list[str]) -> list[str]:
    """The links' hosts, written so that they are read as links again."""
    hosts = dict.fromkeys(map(link_host, links[:_MOST_UNSHOWN_LINKS]))
    return ["://" + host for host in hosts if host]


def _disguises(source: str, text: Text, outlook_text: str) -> set[str]:
    hidden_letters = sum(map(len, _LETTERS.findall(text.hidden, 0, _COUNTED_CHARACTERS)))
    found = {
        "entities": _LETTER_ENTITY.search(source),
        "hidden-text": hidden_letters,
        "hidden-padding": hidden_letters > _PREVIEW_LETTERS,
        "outlook-only-text": any(map(str.isalpha, outlook_text)),
        "split-word": text.has_split_word,
    }
    return {name for name, is_found in found.items() if is_found}
