"""Choose which of a message's tokens count, so that neither padding nor hiding outvotes its spam.

The usual reading is the marks and the shown text. Another replaces it only if that is more like
spam, so doubtful and hidden text never count towards ham.
"""

from collections.abc import Iterable, Iterator, Sequence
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
_LEAST_PADDED_WORDS = 150
# What is taken off a passage's score: the less, the likelier padding is.
_HANDICAP = 2.0
_SHORT_TEXT_HANDICAP = 3.0
_BARE_TEXT_HANDICAP = 6.0  # with no sender and no relay, it has no header to bear a passage out
# A passage is made of whole blocks of words.
_BLOCK_WORDS, _LEAST_BLOCKS = 10, 2
# Tables of format 1 were calibrated for the two ends of a long text.
_END_WORDS, _END_HANDICAP = 40, 1.0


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
    whole = Reading(tokens, weights.scores(keys))
    others: list[Reading] = []
    may_mislead = bag.doubtful or bag.hidden or len(bag.words) >= _LEAST_PADDED_WORDS
    if may_mislead and whole.log_odds < _PLAINLY_SPAM:
        others += [
            each for each in _other_readings(weights, bag, keys) if each.log_odds > _LIKE_SPAM
        ]
    if weights.weighting == weighting.SCALED and len(bag.words) >= FIRST_WORDS:
        for end in (bag.words[:_END_WORDS], bag.words[-_END_WORDS:]):
            scores = weights.scores(token_keys(bag.marks + end))
            others.append(Reading(bag.marks + end, scores, _END_HANDICAP))
    return max([whole, *others], key=lambda reading: reading.log_odds)


def _other_readings(weights: Weights, bag: Bag, keys: list[int]) -> Iterator[Reading]:
    """The whole with each unsure text, then a passage of each text. `keys` are the whole's."""
    marks, words = keys[: len(bag.marks)], keys[len(bag.marks) :]
    spam_weights = weights.columns[0]
    texts = [(unsure, token_keys(unsure)) for unsure in (bag.doubtful, bag.hidden) if unsure]
    for unsure, unsure_keys in texts:
        if sum(spam_weights.values(set(unsure_keys))) > 0:
            yield Reading([*bag.tokens(), *unsure], weights.scores(keys + unsure_keys))
    # Under other weightings, a passage's score is not on the scale of a whole text's.
    if weights.weighting != weighting.BALANCED:
        return
    # Few tokens score near the bias, which in a model with little spam looks like spam by itself.
    lean = max(weights.bias[0] - _LIKE_SPAM, 0.0)
    # Padding changes little in the header and the links, so they must look like spam too.
    if spam_log_odds(weights.scores(marks)) <= _LIKE_SPAM + lean:
        return
    if len(words) >= _LEAST_PADDED_WORDS:
        texts.append((bag.words, words))
    for text, text_keys in texts:
        passage = _spammiest_passage(spam_weights.values(text_keys))
        scores = weights.scores(marks + text_keys[passage])
        yield Reading([*bag.marks, *text[passage]], scores, _handicap(bag, text) + lean)


def _handicap(bag: Bag, text: Sequence[bytes]) -> float:
    has_relay = bag.measurements[NAMES.index("hops")]
    if not has_relay and not any(mark.startswith(b"from:") for mark in bag.marks):
        return _BARE_TEXT_HANDICAP
    is_short = text is bag.words and len(text) < FIRST_WORDS
    return _SHORT_TEXT_HANDICAP if is_short else _HANDICAP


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
