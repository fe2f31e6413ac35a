"""A user's errors as their own model takes over from the site's.

The site learns some corpora. The user then teaches a growing share of their first messages, as
`spamc -L` would, and the rest of their mail is scored by the site alone, by their own model alone,
and as the daemon scores it. Run it with `python -m benchmarks.users`.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import Mail, find_corpora, read_corpus
from benchmarks.options import common_parser
from benchmarks.report import print_table
from spamnb.features.keys import pack
from spamnb.features.matrix import build_matrix
from spamnb.features.tokenizer import tokenize
from spamnb.mail.identity import digest
from spamnb.mail.message import Message
from spamnb.scoring.rulings import Rulings
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.tables import Tables
from spamnb.scoring.verdict import Verdict
from spamnb.server.users.personal import PersonalScorer, own_weight
from spamnb.server.users.traces import MOST_TRACES, Features, Trace
from spamnb.training.fitting import fit
from spamnb.training.settings import Settings

TAUGHT_SHARE = 0.6
LESSONS = (10, 40, 160, 640, 2560)


class Case(NamedTuple):
    site: tuple[str, ...]
    user: str
    """A corpus that the site also has is halved between them."""


CASES = (
    Case(("spamassassin",), "spamassassin"),
    Case(("enron1", "enron2"), "enron3"),
    Case(("enron1",), "spamassassin"),
    Case(("spamassassin",), "modern"),
)


def main() -> None:
    parser = common_parser(__doc__)
    parser.add_argument("--limit", type=int, metavar="N", help="use N messages of each corpus")
    options = parser.parse_args()
    corpora = find_corpora(options.corpora, options.work)
    for case in CASES:
        title = f"site: {' and '.join(case.site)}; user: {case.user}"
        if not {*case.site, case.user} <= corpora.keys():
            print(f"\nSkipped {title}: a corpus is missing.")
            continue
        mail = {name: _shuffled(corpora[name])[: options.limit] for name in {*case.site, case.user}}
        users_mail = mail[case.user]
        if case.user in case.site:
            mail[case.user], users_mail = users_mail[::2], users_mail[1::2]
        site = _fitted([each for name in case.site for each in mail[name]], corrections=False)
        cut = int(TAUGHT_SHARE * len(users_mail))
        test = users_mail[cut:]
        spam = sum(each.label == "spam" for each in test)
        print_table(
            f"{title}. Lost of {len(test) - spam} ham / missed of {spam} spam",
            ["the user teaches", "weight", "site alone", "own alone", "daemon"],
            _rows(site, users_mail[:cut], test),
        )


def _rows(site: Scorer, first: Sequence[Mail], test: Sequence[Mail]) -> Iterator[list[str]]:
    site_alone = _errors(site.score, test)
    mistakes = [each for each in first if _is_wrong(site.score(each.raw), each)]
    for kind, offered in (("messages", first), ("of the site's mistakes", mistakes)):
        for count in sorted({min(count, len(offered)) for count in LESSONS} - {0}):
            taught = offered[:count]
            own = _fitted(taught, corrections=True)
            traces = {digest(each.raw): _trace(each.raw) for each in taught[-MOST_TRACES:]}
            yield [
                f"{count} {kind}",
                f"{own_weight(own, site):.2f}",
                site_alone,
                _errors(own.score, test) if own.trained else "unsure",
                _errors(PersonalScorer(own, site, traces).score, test),
            ]


def _shuffled(corpus: Path) -> list[Mail]:
    mail = read_corpus(corpus)
    random.Random(0).shuffle(mail)
    return mail


def _fitted(mail: Sequence[Mail], corrections: bool) -> Scorer:
    matrix = build_matrix([pack(tokenize(Message(each.raw))) for each in mail])
    fitted = fit(matrix, [each.label for each in mail], Settings(), [corrections] * len(mail))
    pinned = {digest(each.raw): each.label for each in mail} if corrections else {}
    return Scorer(Tables.from_bytes(fitted.encoded(Rulings(pinned))))


def _trace(raw: bytes) -> Trace:
    message = Message(raw)
    return Trace.of(Features.of(message, tokenize(message)))


def _is_wrong(verdict: Verdict, mail: Mail) -> bool:
    return (verdict.label == "spam") != (mail.label == "spam")


def _errors(score: Callable[[bytes], Verdict], test: Sequence[Mail]) -> str:
    wrong = [each.label for each in test if _is_wrong(score(each.raw), each)]
    return f"{wrong.count('ham')} / {wrong.count('spam')}"


if __name__ == "__main__":
    main()
