"""What a score means, and how it is written in a header."""

from math import exp, log

HEADER = b"X-Spamnb"
HAM, SPAM, UNSURE = "ham", "spam", "unsure"


class Verdict:
    """`scores` are log-probabilities up to a constant, in the order of `classes`."""

    __slots__ = ("classes", "label", "log_odds", "reason", "scores")

    def __init__(
        self, label: str, log_odds: float, classes: list[str], scores: list[float], reason: str = ""
    ) -> None:
        self.label = label
        """spam, ham, unsure, or the name of another class."""
        self.log_odds = log_odds
        """Of spam against all else, as a natural logarithm."""
        self.reason = reason
        """Why the model could not decide, if it could not."""
        self.classes, self.scores = classes, scores

    def __repr__(self) -> str:
        return f"Verdict({self.label!r}, {self.log_odds:+.2f})"

    @property
    def probability(self) -> float:
        return exp(self.log_odds - log_sum([0.0, self.log_odds]))

    @property
    def probabilities(self) -> dict[str, float]:
        total = log_sum(self.scores)
        return {
            name: exp(score - total) for name, score in zip(self.classes, self.scores, strict=True)
        }

    def header_value(self) -> bytes:
        reason = f"; reason={self.reason}" if self.reason else ""
        return f"{self.label}{reason}; log-odds={self.log_odds:+.2f}; probability={self.probability:.4f}".encode()


def no_verdict(reason: str) -> Verdict:
    return Verdict(UNSURE, 0.0, [HAM, SPAM], [0.0, 0.0], reason)


def spam_log_odds(scores: list[float]) -> float:
    return scores[1] - (scores[0] if len(scores) == 2 else log_sum([scores[0], *scores[2:]]))


def log_sum(logs: list[float]) -> float:
    peak = max(logs)
    return peak + log(sum(exp(value - peak) for value in logs))
