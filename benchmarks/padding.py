"""Does spam get through when it is padded with ordinary words?"""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks.corpus import Mail
from benchmarks.filters import Batch, Filter
from benchmarks.rewrite import Editable, Place, as_html

WORDS = 1000
TRAINING_SHARE = 0.7
# By name: where the words go, and whether full stops among them make them look like sentences.
PADDINGS: dict[str, tuple[Place, bool]] = {
    "appended": ("appended", False),
    "prepended": ("prepended", False),
    "hidden": ("hidden", False),
    "appended as sentences": ("appended", True),
}
_SENTENCE_WORDS = 12
_MARKUP = re.compile(rb"(?is)<(style|script)\b.*?</\1|<[^>]*>")


def padding_test(mails: Sequence[Mail], filters: Sequence[Filter], folder: Path) -> list[list[int]]:
    """For each filter: the spam caught as it is, then how much of that escapes, by padding."""
    cut = int(len(mails) * TRAINING_SHARE)
    spam = [mail for mail in mails[cut:] if mail.label == "spam"]
    words = _ordinary_words(mails[:cut])
    if not spam or not words:
        return [[0] * (1 + len(PADDINGS)) for _ in filters]
    training = Batch(folder / "training", mails[:cut])
    batches = [Batch(folder / "unpadded", spam)]
    batches += [Batch(folder / name, _padded(spam, words, *how)) for name, how in PADDINGS.items()]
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


def _padded(spam: Sequence[Mail], words: Sequence[str], place: Place, stops: bool) -> list[Mail]:
    draw, padded = random.Random(0), []
    for mail in spam:
        padding = draw.choices(words, k=WORDS)
        if stops:
            padding[::_SENTENCE_WORDS] = [word + "." for word in padding[::_SENTENCE_WORDS]]
        message = Editable(as_html(mail.raw) if place == "hidden" else mail.raw)
        padded.append(Mail("spam", message.with_words(padding, place)))
    return padded
