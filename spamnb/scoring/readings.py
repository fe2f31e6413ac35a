"""Choose which of a message's tokens count, so that neither padding nor hiding outvotes its spam.

The usual reading is the marks and the shown text. Another replaces it only if that is more like
spam, so doubtful and hidden text never count towards ham.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from spamnb.bayes import weighting
from spamnb.features.keys import token_keys
from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import FIRST_WORDS, Bag
from spamnb.scoring.verdict import spam_log_odds
from spamnb.scoring.weights import Weights

# In log-odds. Most ham has some passage that is more like spam than the rest, so another reading
# counts only if it looks like spam in its own right.
_LIKE_SPAM = 2.0
_PLAINLY_SPAM = 7.0  # no other reading is then worth its time
# What is taken off a passage's score: less where padding is likely, which is in a long text that
# came from outside, or in text that may be hidden.
_HANDICAP, _LIKELY_PADDING_HANDICAP = 3.0, 1.5
_LEAST_PADDED_WORDS = 150
_HOPS = NAMES.index("hops")
# A passage is made of whole blocks of words.
_BLOCK_WORDS, _LEAST_BLOCKS = 10, 2
# Under the others, a passage's score is on another scale than a whole text's.
_WEIGHTINGS_FOR_PASSAGES = (weighting.BALANCED, weighting.SCALED)


class Reading:
    """Some tokens of a message, and the score that each class gets from them."""

    __slots__ = ("handicap", "log_odds", "scores", "tokens")

    def __init__(self, tokens: list[bytes], scores: list[float], handicap: float = 0.0) -> None:
        scores[1] -= handicap
        self.tokens, self.scores, self.handicap = tokens, scores, handicap
        self.log_odds = spam_log_odds(scores)


def best_reading(weights: Weights, bag: Bag) -> Reading:
    tokens = bag.tokens()
    keys = token_keys(tokens)
    best = Reading(tokens, weights.scores(keys))
    may_mislead = bag.doubtful or bag.hidden or len(bag.words) >= _LEAST_PADDED_WORDS
    if may_mislead and best.log_odds < _PLAINLY_SPAM:
        for other in _other_readings(weights, bag, keys):
            if other.log_odds > max(best.log_odds, _LIKE_SPAM):
                best = other
    return best


def _other_readings(weights: Weights, bag: Bag, keys: list[int]) -> Iterator[Reading]:
    """`keys` are those of the bag's marks and words."""
    marks, words = keys[: len(bag.marks)], keys[len(bag.marks) :]
    spam_weights = weights.columns[0]
    texts = [(unsure, token_keys(unsure)) for unsure in (bag.doubtful, bag.hidden) if unsure]
    for unsure, unsure_keys in texts:
        if sum(spam_weights.values(set(unsure_keys))) > 0:
            yield Reading([*bag.tokens(), *unsure], weights.scores(keys + unsure_keys))
    if weights.weighting not in _WEIGHTINGS_FOR_PASSAGES:
        return
    # Padding changes little in the header and the links, so they must look like spam too.
    if spam_log_odds(weights.scores(marks)) <= _LIKE_SPAM:
        return
    if len(words) >= _LEAST_PADDED_WORDS:
        texts.append((bag.words, words))
    for text, text_keys in texts:
        passage = _spammiest_passage(spam_weights.values(text_keys))
        scores = weights.scores(marks + text_keys[passage])
        is_likely = bag.measurements[_HOPS] and (text is not bag.words or len(text) >= FIRST_WORDS)
        handicap = _LIKELY_PADDING_HANDICAP if is_likely else _HANDICAP
        yield Reading([*bag.marks, *text[passage]], scores, handicap)


def _spammiest_passage(word_weights: Iterable[float]) -> slice:
    """The run of blocks with the greatest sum of weights (Kadane's algorithm)."""
    sums = [*accumulate(word_weights, initial=0.0)]
    sums = [*sums[:-1:_BLOCK_WORDS], sums[-1]]  # up to each block, and in all
    best_sum, best = float("-inf"), slice(None)
    start = 0
    for stop in range(_LEAST_BLOCKS, len(sums)):
        if sums[stop - _LEAST_BLOCKS] < sums[start]:
            start = stop - _LEAST_BLOCKS
        if sums[stop] - sums[start] > best_sum:
            best_sum, best = (
                sums[stop] - sums[start],
                slice(start * _BLOCK_WORDS, stop * _BLOCK_WORDS),
            )
    return best
