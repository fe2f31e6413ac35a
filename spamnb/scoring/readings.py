"""Choose which of a message's tokens count, so that padding cannot outvote its spam."""

from collections.abc import Iterator

from spamnb.bayes import weighting
from spamnb.features.keys import token_keys
from spamnb.features.tokenizer import FIRST_WORDS, Bag
from spamnb.scoring.verdict import spam_log_odds
from spamnb.scoring.weights import Weights

# How much more like spam than the whole text a passage must be, in log-odds, to be believed.
PASSAGE_HANDICAP = 1.0
# The same for one end of a long text, under the weightings whose scores suit a text of any length.
_END_HANDICAPS = {weighting.BALANCED: 3.0, weighting.SCALED: 1.0}
_PASSAGE_WORDS = 40


class Reading:
    """Some tokens of a message, and the score that each class gets from them."""

    __slots__ = ("handicap", "scores", "tokens")

    def __init__(self, tokens: list[bytes], scores: list[float], handicap: float = 0.0) -> None:
        scores[1] -= handicap
        self.tokens, self.scores, self.handicap = tokens, scores, handicap


def best_reading(weights: Weights, bag: Bag) -> Reading:
    """The reading that is most like spam."""
    tokens = bag.tokens()
    best = Reading(tokens, weights.scores(token_keys(tokens)))
    for words, handicap in _other_texts(weights, bag):
        tokens = bag.marks + words
        other = Reading(tokens, weights.scores(token_keys(tokens)), handicap)
        if spam_log_odds(other.scores) > spam_log_odds(best.scores):
            best = other
    return best


def _other_texts(weights: Weights, bag: Bag) -> Iterator[tuple[list[bytes], float]]:
    for unsure in filter(None, (bag.doubtful, bag.hidden)):
        yield [*bag.words, *unsure], 0.0
        yield [*unsure], PASSAGE_HANDICAP
    if weights.weighting in _END_HANDICAPS and len(bag.words) >= FIRST_WORDS:
        yield bag.words[:_PASSAGE_WORDS], _END_HANDICAPS[weights.weighting]
        yield bag.words[-_PASSAGE_WORDS:], _END_HANDICAPS[weights.weighting]
