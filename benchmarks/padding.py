"""Does spam get through when it is padded with ordinary words?"""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from benchmarks.corpus import Mail
from benchmarks.filters import Batch, Filter
from benchmarks.rewrite import Editable, Place, as_html

WORDS = 1000
TRAINING_SHARE = 0.7
PLACES: tuple[Place, ...] = get_args(Place)
_MARKUP = re.compile(rb"(?is)<(style|script)\b.*?</\1|<[^>]*>")


def padding_test(mails: Sequence[Mail], filters: Sequence[Filter], folder: Path) -> list[list[int]]:
    """For each filter: the spam caught as it is, then how much of that escapes, by place."""
    cut = int(len(mails) * TRAINING_SHARE)
    spam = [mail for mail in mails[cut:] if mail.label == "spam"]
    words = _ordinary_words(mails[:cut])
    if not spam or not words:
        return [[0] * (1 + len(PLACES)) for _ in filters]
    training = Batch(folder / "training", mails[:cut])
    batches = [Batch(folder / "unpadded", spam)]
    batches += [Batch(folder / place, _padded(spam, words, place)) for place in PLACES]
    results = []
    for spam_filter in filters:
        spam_filter.train(training)
        caught, *padded = (
            {n for n, score in enumerate(spam_filter.score(batch)) if score.called_spam}
            for batch in batches
        )
        results.append([len(caught), *(len(caught - still) for still in padded)])
    return results


def _ordinary_words(mails: Sequence[Mail]) -> list[str]:
    """The running text of the ham, so that words are drawn as often as they are used."""
    parts = (part for mail in mails if mail.label == "ham" for part in Editable(mail.raw).parts)
    texts = (_MARKUP.sub(b" ", part.text) if part.is_html else part.text for part in parts)
    return [word.decode() for text in texts for word in text.split() if word.isalpha()]


def _padded(spam: Sequence[Mail], words: Sequence[str], place: Place) -> list[Mail]:
    draw = random.Random(0)
    messages = (Editable(as_html(mail.raw) if place == "hidden" else mail.raw) for mail in spam)
    return [Mail("spam", each.with_words(draw.choices(words, k=WORDS), place)) for each in messages]
