"""Choose which of a message's tokens count, so that neither padding nor hiding outvotes its spam.

The usual reading is the marks and the shown text. Another replaces it only if that is more like
spam, so doubtful and hidden text never count towards ham.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from spamnb.bayes import weighting
from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import FIRST_WORDS, Bag
from spamnb.scoring.verdict import spam_log_odds
from spamnb.scoring.weights import Weights

# In log-odds. Most ham has some passage that is more like spam than the rest, so another reading
# counts only if it looks like spam in its own right.
_LIKE_SPAM = 2.0
_PLAINLY_SPAM = 7.0  # no other reading is then worth its time
_PLAINLY_HAM = -2.0  # after such a header, nor is any passage
_LEAST_PADDED_WORDS = 150
# What is taken off a passage's score: the less, the likelier padding is.
_HANDICAP = 2.0
_SHORT_TEXT_HANDICAP = 3.0
_BARE_TEXT_HANDICAP = 6.0  # with no sender and no relay, it has no header to bear a passage out
# And more if the links are set aside, most of all if some lead to the sender, as a newsletter's do.
_LINKS_HANDICAP, _OWN_LINKS_HANDICAP = 1.0, 2.5
_SWAYED_BY_PADDING = (
    *(b"url:", b"shape:", b"link-word:", b"links:", b"name-in-links:"),
    *(b"same-domain:links", b"other-domain:links"),
)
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


class _Witness(NamedTuple):
    marks: list[bytes]
    log_odds: float
    """Of the marks alone."""
    handicap: float


def best_reading(weights: Weights, bag: Bag) -> Reading:
    tokens = bag.tokens()
    whole = Reading(tokens, weights.scores(tokens))
    others: list[Reading] = []
    may_mislead = bag.doubtful or bag.hidden or len(bag.words) >= _LEAST_PADDED_WORDS
    if may_mislead and whole.log_odds < _PLAINLY_SPAM:
        others += [each for each in _other_readings(weights, bag) if each.log_odds > _LIKE_SPAM]
    if weights.weighting == weighting.SCALED and len(bag.words) >= FIRST_WORDS:
        for end in (bag.words[:_END_WORDS], bag.words[-_END_WORDS:]):
            scores = weights.scores(bag.marks + end)
            others.append(Reading(bag.marks + end, scores, _END_HANDICAP))
    return max([whole, *others], key=lambda reading: reading.log_odds) if others else whole


def _other_readings(weights: Weights, bag: Bag) -> Iterator[Reading]:
    """The whole with each unsure text, then a passage of each text."""
    spam_weights = weights.columns[0]
    texts = [unsure for unsure in (bag.doubtful, bag.hidden) if unsure]
    for unsure in texts:
        _, towards_spam, _ = spam_weights.totals(unsure)
        if towards_spam > 0:
            tokens = [*bag.tokens(), *unsure]
            yield Reading(tokens, weights.scores(tokens))
    # Under other weightings, a passage's score is not on the scale of a whole text's.
    if weights.weighting != weighting.BALANCED:
        return
    # Few tokens score near the bias, which in a model with little spam looks like spam by itself.
    lean = max(weights.bias[0] - _LIKE_SPAM, 0.0)
    if len(bag.words) >= _LEAST_PADDED_WORDS:
        texts.append(bag.words)
    witnesses = [each for each in _witnesses(weights, bag) if each.log_odds > _LIKE_SPAM + lean]
    for text in texts if witnesses else ():
        passage = text[_spammiest_passage(spam_weights.token_values(text))]
        for witness in witnesses:
            tokens = [*witness.marks, *passage]
            handicap = _handicap(bag, text) + witness.handicap + lean
            yield Reading(tokens, weights.scores(tokens), handicap)


def _witnesses(weights: Weights, bag: Bag) -> Iterator[_Witness]:
    """The sets of marks that may bear a passage out, if they look like spam.

    One is all of them. Padding can bring links and shapes of its own, so the other lacks those,
    but for the hosts that lean to spam.
    """
    if len(bag.words) < _LEAST_PADDED_WORDS:
        yield _Witness(bag.marks, _log_odds(weights, bag.marks), 0.0)
        return
    firm = [mark for mark in bag.marks if not mark.startswith(_SWAYED_BY_PADDING)]
    if (log_odds := _log_odds(weights, firm)) < _PLAINLY_HAM:
        return
    yield _Witness(bag.marks, _log_odds(weights, bag.marks), 0.0)
    if hosts := [mark for mark in bag.marks if mark.startswith(b"url:")]:
        leans = zip(hosts, weights.columns[0].token_values(hosts), strict=True)
        firm += [host for host, weight in leans if weight > 0]
        log_odds = _log_odds(weights, firm)
    doubt = _OWN_LINKS_HANDICAP if b"same-domain:links" in bag.marks else _LINKS_HANDICAP
    yield _Witness(firm, log_odds, doubt)


def _log_odds(weights: Weights, tokens: list[bytes]) -> float:
    return spam_log_odds(weights.scores(tokens))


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
