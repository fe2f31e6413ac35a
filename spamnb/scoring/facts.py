"""What the tables say of themselves. In the file each fact is a line of text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple


class Facts(NamedTuple):
    tokenizer: int
    method: str
    classes: Sequence[str]
    messages: Sequence[int]
    """By class."""
    corrections: int
    min_messages: int
    alpha: float
    prior: str | float
    threshold: float
    unsure_above: float | None
    calibrated: bool
    min_count: int
    max_vocabulary: int | None
    word_list: int
    """How many tokens --vocabulary listed."""
    error_rates: Sequence[float]
    """The shares of ham lost and of spam missed, among held-out scores."""
    slope: float
    bias: Sequence[float]
    """For each class but ham."""
    weighting: str = ""
    vocabulary: int = 0
    measured: str = ""
    """The tables of a method that reads measurements, as JSON."""
    senders: int = 0
    """Correspondents, and entries in the lists of allowed and blocked senders."""
    set_aside: int = 0
    """How many labels the fit doubted, and did not count."""
    tested: Sequence[int] = ()
    """How many of ham and of spam `error_rates` are shares of."""
    steps: int = 0
    """In an overlay: the corrections since the last fit."""
    tables: int = 0
    """In an overlay: the checksum of the tables that it belongs to."""

    @classmethod
    def parse(cls, texts: Mapping[str, str]) -> "Facts":
        return cls(**{name: _PARSERS.get(name, int)(text) for name, text in texts.items()})


def as_text(facts: Mapping[str, object]) -> dict[str, str]:
    return {name: _text(value) for name, value in facts.items()}


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else str(value)


def _floats(text: str) -> list[float]:
    return list(map(float, text.split()))


def _whole_numbers(text: str) -> list[int]:
    return list(map(int, text.split()))


# The others are whole numbers.
_PARSERS: dict[str, Callable[[str], Any]] = {
    "method": str,
    "classes": str.split,
    "messages": _whole_numbers,
    "tested": _whole_numbers,
    "alpha": float,
    "prior": lambda text: text if text.isalpha() else float(text),
    "threshold": float,
    "unsure_above": lambda text: float(text) if text else None,
    "calibrated": lambda text: text == "1",
    "max_vocabulary": lambda text: int(text) if text else None,
    "error_rates": _floats,
    "slope": float,
    "bias": _floats,
    "weighting": str,
    "measured": str,
}
