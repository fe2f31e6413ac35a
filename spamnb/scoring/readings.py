"""Choose which of a message's tokens count, so that padding cannot outvote its spam."""

from spamnb.bayes import weighting
from spamnb.features.keys import token_keys
from spamnb.features.tokenizer import Bag
from spamnb.scoring.verdict import spam_log_odds
from spamnb.scoring.weights import Weights

# How much more like spam than the whole text a passage must be, in log-odds, to be believed.
PASSAGE_HANDICAP = 1.0


class Reading:
    """Some tokens of a message, and the score that each class gets from them."""

    __slots__ = ("handicap", "scores", "tokens")

    def __init__(self, tokens: list[bytes], scores: list[float], handicap: float = 0.0) -> None:
        scores[1] -= handicap
        self.tokens, self.scores, self.handicap = tokens, scores, handicap


def best_reading(weights: Weights, bag: Bag) -> Reading:
    """The whole message or, where ordinary words may be padding, its most spam-like end."""
    tokens = bag.tokens()
    keys = token_keys(tokens)
    best = Reading(tokens, weights.scores(keys))
    if weights.weighting == weighting.SCALED:
        marks = len(bag.marks)
        for part in bag.passages():
            scores = weights.scores(keys[:marks] + keys[part])
            other = Reading(bag.marks + tokens[part], scores, PASSAGE_HANDICAP)
            if spam_log_odds(other.scores) > spam_log_odds(best.scores):
                best = other
    return best
