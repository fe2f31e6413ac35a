"""Readers of attached documents. Each is a module with `read(data)`, which yields `Passage`s."""

from typing import NamedTuple


class Passage(NamedTuple):
    text: str
    links: list[str]
