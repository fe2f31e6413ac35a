"""All that follows from a page's tags alone. A sender's next page may differ only in its text."""

from spamnb.mail.html.asides import asides, outlook_only
from spamnb.mail.html.cascade import CASCADES
from spamnb.mail.html.elements import COMMENT
from spamnb.mail.html.markup import Outline, Tag
from spamnb.mail.html.memo import BUDGET, Memo
from spamnb.mail.html.nesting import MOST_STEPS, Nesting
from spamnb.mail.html.sheets import css_of
from spamnb.mail.html.targets import TargetPlaces

_BYTES_A_TAG, _BYTES_AN_ASIDE = 60, 200


class Template:
    def __init__(self, tags: tuple[Tag, ...]) -> None:
        self.outline = outline = Outline(tags)
        cascade = CASCADES["\n".join(map(css_of, outline.named("style")))]
        self.generated_text = cascade.sheet.generated_text
        self.nesting = Nesting(tags, cascade.stylings(outline), not cascade.sheet.is_whole)
        self.target_places = TargetPlaces(outline, self.nesting.edges)
        self.outlook = outlook_only(outline.named(COMMENT))
        self.asides = list(asides(outline))


def template_of(tags: tuple[Tag, ...]) -> Template:
    # A page that may pass the bound on steps has looks of its own, which are not worth keeping.
    return _TEMPLATES[tags] if len(tags) <= MOST_STEPS else Template(tags)


def _remembered(tags: tuple[Tag, ...]) -> Template:
    template = Template(tags)
    texts = [*template.target_places.other_links]
    for aside in (template.outlook, *template.asides):
        texts += aside.text, *aside.links
    BUDGET.spent += _BYTES_A_TAG * len(tags) + _BYTES_AN_ASIDE * len(texts) + sum(map(len, texts))
    return template


_TEMPLATES = Memo(_remembered)
