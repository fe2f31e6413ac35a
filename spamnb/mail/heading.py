"""The date, sender and subject by which a person knows a message."""

import time
from contextlib import suppress
from typing import NamedTuple

from spamnb.mail.dates import message_date
from spamnb.mail.message import Message

_MAX_CHARACTERS = 200


class Heading(NamedTuple):
    """Each field is one line that is safe to print, and empty if the message does not say."""

    date: str
    """When it was received, in local time: 2026-01-31 09:30."""
    sender: str
    subject: str


def heading(message: Message) -> Heading:
    sender, subject = message.header("from"), message.header("subject")
    return Heading(_local_time(message_date(message)), _one_line(sender), _one_line(subject))


def _local_time(seconds: float | None) -> str:
    if seconds is not None:
        with suppress(OverflowError, OSError, ValueError):  # a sender may give any year
            return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
    return ""


def _one_line(text: str) -> str:
    """Without the characters that a terminal obeys or hides, and cut in the middle if long.

    The end stays, because a sender's address comes after a name of any length.
    """
    text = " ".join(text.split())
    if len(text) > _MAX_CHARACTERS:
        half = _MAX_CHARACTERS // 2
        text = f"{text[:half]}…{text[1 - half :]}"
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)
