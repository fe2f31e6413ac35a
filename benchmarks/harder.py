"""Tests on mail as people keep it: untidy, with little spam, and in the order that it came."""

import random
from collections.abc import Sequence
from pathlib import Path

from benchmarks.corpus import Mail
from benchmarks.filters import Batch, Filter
from benchmarks.rolling import Scores, record
from spamnb.mail.dates import message_date
from spamnb.mail.message import Message

THIN_TRAINING_SHARE, THIN_SPAM, THIN_DRAWS = 0.6, 20, 3


def misfiled(mails: Sequence[Mail], share: float) -> list[Mail]:
    """The same mail, with a seeded share of the spam labelled as ham."""
    spam = [n for n, mail in enumerate(mails) if mail.label == "spam"]
    wrong = set(random.Random(0).sample(spam, round(share * len(spam))))
    return [Mail("ham", mail.raw) if n in wrong else mail for n, mail in enumerate(mails)]


def thin_junk_test(
    mails: Sequence[Mail], filters: Sequence[Filter], folder: Path, draw: int
) -> list[Scores]:
    """Train on the ham of the first part and a few of its spam, and test on the rest."""
    cut = int(len(mails) * THIN_TRAINING_SHARE)
    ham = [mail for mail in mails[:cut] if mail.label == "ham"]
    spam = [mail for mail in mails[:cut] if mail.label == "spam"]
    junk = random.Random(draw).sample(spam, min(THIN_SPAM, len(spam)))
    training, test = Batch(folder / "training", ham + junk), Batch(folder / "test", mails[cut:])
    results = [Scores([], []) for _ in filters]
    for spam_filter, scores in zip(filters, results, strict=True):
        spam_filter.train(training)
        record(scores, mails[cut:], spam_filter.score(test))
    return results


def in_date_order(mails: Sequence[Mail]) -> list[Mail] | None:
    """With undated mail first, or None if that is most of it."""
    dates = [message_date(Message(mail.raw)) for mail in mails]
    if 2 * dates.count(None) > len(dates):
        return None
    return [mails[n] for n in sorted(range(len(mails)), key=lambda n: dates[n] or 0)]
