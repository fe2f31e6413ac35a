"""A verdict taken apart into what each token added to it."""

from math import fsum
from typing import NamedTuple

from spamnb.features.keys import token_keys
from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from spamnb.scoring.scorer import Scorer, rival
from spamnb.scoring.verdict import Verdict, spam_log_odds


class Explanation(NamedTuple):
    """The contributions and the constant add up to the verdict's log-odds."""

    verdict: Verdict
    contributions: list[tuple[str, float]]
    """The strongest for spam first, and the strongest against it last."""
    constant: float
    from_passage: bool
    """Only the start or the end of a long text was counted, as the rest may be padding."""

    def strongest(self, count: int) -> tuple[list[tuple[str, float]], list[tuple[str, float]]]:
        """Up to `count` contributions for spam, and as many against it."""
        return (
            [item for item in self.contributions[:count] if item[1] > 0],
            [item for item in self.contributions[::-1][:count] if item[1] < 0],
        )


def explain(scorer: Scorer, raw: bytes) -> Explanation:
    message = Message(raw)
    bag, ruling = tokenize(message), scorer.ruling(raw, message)
    reading = scorer.reading(bag)
    verdict = scorer.verdict(reading.scores, ruling)
    other = rival(reading.scores)
    if scorer.measured:
        shares = scorer.measured.evidence(bag.measurements, other)
    else:
        keys = token_keys(reading.tokens)
        names = dict(zip(keys, reading.tokens, strict=True))
        shares = {
            names[key].decode(): value * scorer.weights.against(other, key)
            for key, value in scorer.weights.values(keys).items()
        }
    if ruling and (step := verdict.log_odds - spam_log_odds(reading.scores)):
        shares[f"({ruling.description})"] = step
    contributions = sorted(shares.items(), key=lambda item: (-item[1], item[0]))
    return Explanation(
        verdict, contributions, verdict.log_odds - fsum(shares.values()), reading.handicap > 0
    )
