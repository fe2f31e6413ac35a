"""Does spam that a filter catches get through once it is wrapped or padded?"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.bait import PADDINGS, Bait
from benchmarks.corpus import Mail
from benchmarks.filters import Batch, Filter
from benchmarks.report import print_table
from benchmarks.wrappings import WRAPPINGS

TRAINING_SHARE = 0.7
DISGUISES = WRAPPINGS | PADDINGS


class Escapes(NamedTuple):
    caught: int
    """Spam that one filter has not learned, and catches as it is."""
    escaped: dict[str, int]
    """How much of that it misses, by disguise."""

    def rate(self, disguise: str) -> str:
        return f"{self.escaped[disguise] / self.caught:.1%}" if self.caught else "-"


def evasion_test(mails: Sequence[Mail], filters: Sequence[Filter], folder: Path) -> list[Escapes]:
    cut = int(len(mails) * TRAINING_SHARE)
    spam = [mail for mail in mails[cut:] if mail.label == "spam"]
    bait = Bait([mail for mail in mails[:cut] if mail.label == "ham"])
    if not spam or not bait.text:
        return [Escapes(0, {}) for _ in filters]
    training, plain = Batch(folder / "training", mails[:cut]), Batch(folder / "plain", spam)
    batches = {
        name: Batch(
            folder / f"disguise-{n}", [Mail("spam", disguise(mail.raw, bait)) for mail in spam]
        )
        for n, (name, disguise) in enumerate(DISGUISES.items())
    }
    results = []
    for spam_filter in filters:
        spam_filter.train(training)
        caught = _caught(spam_filter, plain)
        escaped = {name: len(caught - _caught(spam_filter, each)) for name, each in batches.items()}
        results.append(Escapes(len(caught), escaped))
    return results


def _caught(spam_filter: Filter, batch: Batch) -> set[int]:
    return {n for n, score in enumerate(spam_filter.score(batch)) if score.called_spam}


def print_evasion(by_corpus: Mapping[str, Sequence[Escapes]]) -> None:
    pairs = by_corpus.values()
    rows = [["caught as it is", *(" / ".join(str(each.caught) for each in pair) for pair in pairs)]]
    rows += [
        [name, *(" / ".join(each.rate(name) for each in pair) for pair in pairs)]
        for name in DISGUISES
    ]
    title = "Caught spam that escapes in disguise (spamnb / bogofilter)"
    print_table(title, ["disguise", *by_corpus], rows)
    print(
        f"\nTrained on the first {TRAINING_SHARE:.0%} and tested on the spam in the rest. The added "
        "words come from the learned ham. For HTML's tricks, plain spam is first turned into HTML."
    )
