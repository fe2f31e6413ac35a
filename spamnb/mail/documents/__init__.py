"""Readers of attached documents. Each is a module with `read(data)`, which yields `Passage`s."""

from typing import NamedTuple

SMALLEST_LEGIBLE_POINTS = 3


class Passage(NamedTuple):
    text: str
    links: list[str]
    is_plain: bool = True
    """Whether it is set as ordinary text is. All else is doubtful, as a reader may not see it."""
