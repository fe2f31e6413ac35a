"""Made-up mail whose classes overlap, so that a filter makes mistakes."""

import random
from email.utils import formatdate

from tests.support import mail

DAY = 86_400


def text(label, seed):
    choose = random.Random(f"{label} {seed}").choice
    return " ".join(
        choose([label, label, "ham", "spam", *["any"] * 6]) + choose("abcdefgh") + choose("abcd")
        for _ in range(20)
    )


def write_corpus(folder, size, labels=("ham", "spam"), day=lambda number, label: number):
    """Messages named 0.eml and up, with the labels in turn. A `day` of None gives no date."""
    paths = []
    for number in range(size):
        label = labels[number % len(labels)]
        when = day(number, label)
        dated = {} if when is None else {"Date": formatdate(1_700_000_000 + when * DAY)}
        paths.append(folder / label / f"{number}.eml")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        paths[-1].write_bytes(mail(text(label, number), **dated))
    return paths
