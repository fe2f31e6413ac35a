"""What is kept of a message once it has been read."""

from typing import NamedTuple

from spamnb.features.keys import pack
from spamnb.features.tokenizer import Bag, tokenize
from spamnb.mail.dates import message_date
from spamnb.mail.identity import digests
from spamnb.mail.message import Message
from spamnb.mail.verdicts import delivered_verdict
from spamnb.scoring.rulings import correspondent_key
from spamnb.stores.store import Standing, Stored

_MOST_RECIPIENTS = 1000


class Example(NamedTuple):
    digest: bytes
    packed: bytes
    """Its bag of keys. Sent mail has none."""
    date: float | None
    standing: Standing
    verdict: str | None
    """In our header."""
    former_digest: bytes | None
    """Another that an upgraded model may know it by."""
    addresses: tuple[int, ...] = ()
    """Of sent mail: the `correspondent_key` of its sender, then of each recipient."""


def example_of(raw: bytes) -> Example:
    return read_example(Stored(raw))


def read_example(stored: Stored) -> Example:
    message = Message(stored.raw, shown_only=True)
    if not stored.standing.sent:
        return example_from(stored, message, tokenize(message))
    addresses = [message.sender, *message.recipients[:_MOST_RECIPIENTS]]
    return _example(stored, message, b"")._replace(
        addresses=tuple(map(correspondent_key, addresses))
    )


def example_from(stored: Stored, message: Message, bag: Bag) -> Example:
    return _example(stored, message, pack(bag))


def _example(stored: Stored, message: Message, packed: bytes) -> Example:
    digest, *former = digests(stored.raw)
    date, verdict = message_date(message), delivered_verdict(stored.raw)
    return Example(digest, packed, date, stored.standing, verdict, former[0] if former else None)
