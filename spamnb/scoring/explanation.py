"""A verdict taken apart into what each token added to it."""

from math import fsum
from typing import NamedTuple

from spamnb.features.keys import token_keys
from spamnb.features.meanings import KINDS, kind_of
from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from spamnb.scoring.scorer import Scorer, rival
from spamnb.scoring.verdict import Verdict, log_sum, spam_log_odds
from spamnb.scoring.weights import Weights


class Explanation(NamedTuple):
    """The contributions and the constant add up to the verdict's log-odds."""

    verdict: Verdict
    contributions: list[tuple[str, float]]
    """The strongest for spam first, and the strongest against it last."""
    constant: float
    """The model's log-odds for a message with no tokens."""
    from_passage: bool
    """Only one passage was counted, as the rest of the text may be padding."""

    def strongest(self, count: int) -> tuple[list[tuple[str, float]], list[tuple[str, float]]]:
        """Up to `count` contributions for spam, and as many against it."""
        return (
            [item for item in self.contributions[:count] if item[1] > 0],
            [item for item in self.contributions[::-1][:count] if item[1] < 0],
        )

    def by_kind(self) -> dict[str, float]:
        """The sum of the contributions for each of KINDS, and as "other" of any that is no token."""
        shares: dict[str, list[float]] = {kind: [] for kind in KINDS}
        for token, share in self.contributions:
            shares.setdefault(kind_of(token), []).append(share)
        return {kind: fsum(each) for kind, each in shares.items()}


def explain(scorer: Scorer, raw: bytes) -> Explanation:
    """Tokens and the constant weigh spam against the likeliest other class."""
    message = Message(raw)
    bag, ruling = tokenize(message), scorer.ruling(raw, message)
    reading = scorer.reading(bag)
    scores = reading.scores
    verdict, other = scorer.verdict(scores, ruling), rival(scores)
    if scorer.measured:
        shares = scorer.measured.evidence(bag.measurements, other)
    else:
        shares = _token_shares(scorer.weights, reading.tokens, other)
    # In brackets, which no token has.
    if reading.handicap:
        shares["(only one passage counts)"] = -reading.handicap
    if len(scores) > 2:
        shares["(the less likely classes)"] = scores[other] - log_sum([scores[0], *scores[2:]])
    if ruling and (step := verdict.log_odds - spam_log_odds(scores)):
        shares[f"({ruling.description})"] = step
    contributions = sorted(shares.items(), key=lambda item: (-item[1], item[0]))
    bias = [0.0, *scorer.facts.bias]
    return Explanation(verdict, contributions, bias[1] - bias[other], reading.handicap > 0)


def _token_shares(weights: Weights, tokens: list[bytes], other: int) -> dict[str, float]:
    keys = token_keys(tokens)
    names = dict(zip(keys, tokens, strict=True))
    return {
        names[key].decode(): value * weights.against(other, key)
        for key, value in weights.values(keys).items()
    }
