"""A verdict taken apart into what each token added to it."""

from math import fsum
from typing import NamedTuple

from spamnb.features.tokenizer import Bag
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


def explain(scorer: Scorer, bag: Bag) -> Explanation:
    reading = scorer.reading(bag)
    verdict = scorer.verdict(bag, reading)
    other = rival(reading.scores)
    if scorer.measured:
        shares = scorer.measured.evidence(bag.measurements, other)
    else:
        shares = {
            token.decode(): value
            * (scorer.weights[0][token] - (scorer.weights[other - 1][token] if other else 0))
            for token, value in scorer.values(reading.tokens).items()
        }
    if correction := verdict.log_odds - spam_log_odds(reading.scores):
        shares["(your correction)"] = correction
    contributions = sorted(shares.items(), key=lambda item: (-item[1], item[0]))
    return Explanation(
        verdict, contributions, verdict.log_odds - fsum(shares.values()), reading.handicap > 0
    )
