"""How a token's count in a message becomes its value. Delivery imports this, so no NumPy here."""

from typing import Any

COUNTS = "counts"
PRESENCE = "presence"
SCALED = "scaled"  # presence, times the message's `length_factor`
TFIDF = "tfidf"


def length_factor(distinct_tokens: Any) -> Any:
    """Tokens repeat each other's evidence, so it must grow more slowly than their number."""
    return 1.6 / (distinct_tokens + 1.0) ** 0.65
