"""How a token's count in a message becomes its value. Delivery imports this, so no NumPy here."""

from typing import Any

COUNTS = "counts"
PRESENCE = "presence"
TFIDF = "tfidf"
BALANCED = "balanced"  # presence, times the message's `balance_factor`
SCALED = "scaled"  # presence, times its `length_factor`: the default in tables of format 1

# The raw score of a message whose evidence is plentiful and all on one side.
_FULL_SCORE = 8.0
# As much evidence as this counts as undecided in a message of the usual number of tokens.
_UNDECIDED, _USUAL_TOKENS, _UNDECIDED_GROWTH = 32.0, 200, 0.3
_LENGTH_GAIN, _LENGTH_POWER = 1.6, 0.65


def balance_factor(evidence: Any, distinct_tokens: Any) -> Any:
    """What the sum of a message's weights is multiplied by. `evidence` is the sum of their sizes.

    The raw score is then 8 × (for - against) / (for + against + undecided). Tokens repeat each
    other, so it says more that they agree than that they are many.
    """
    undecided = _UNDECIDED * ((distinct_tokens + 1) / _USUAL_TOKENS) ** _UNDECIDED_GROWTH
    return _FULL_SCORE / (evidence + undecided)


def length_factor(distinct_tokens: int) -> float:
    """1.6 / (n + 1) ** 0.65, so that evidence grows more slowly than the number of tokens."""
    return float(_LENGTH_GAIN / (distinct_tokens + 1.0) ** _LENGTH_POWER)
