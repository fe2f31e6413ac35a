"""What is kept of a message once it has been read."""

from typing import NamedTuple

from spamnb.features.tokenizer import tokenize
from spamnb.mail.dates import message_date
from spamnb.mail.identity import digest
from spamnb.mail.message import Message
from spamnb.mail.stamp import stamped_verdict
from spamnb.scoring.verdict import HAM, UNSURE
from spamnb.stores.arrival import delivery_time
from spamnb.stores.files import MailFile
from spamnb.stores.reading import Stored


class Example(NamedTuple):
    digest: bytes
    packed: bytes
    """Its bag of tokens."""
    date: float | None
    label: str | None = None
    filed: float | None = None
    """When it was delivered, if it still lies where our own verdict put it."""


def example_of(raw: bytes) -> Example:
    return _example(raw, Message(raw))


def read_example(file: MailFile, stored: Stored) -> Example:
    message, filed = Message(stored.raw), None
    if "x-spamnb" in message.headers or "x-bogosity" in message.headers:
        verdict = stamped_verdict(stored.raw)
        if (HAM if verdict == UNSURE else verdict) == (stored.label or "").lower():
            filed = delivery_time(file, stored) or float("inf")
    return _example(stored.raw, message, stored.label, filed)


def _example(
    raw: bytes, message: Message, label: str | None = None, filed: float | None = None
) -> Example:
    return Example(digest(raw), tokenize(message).packed(), message_date(message), label, filed)
