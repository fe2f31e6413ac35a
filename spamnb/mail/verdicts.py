"""Read back the verdict that a message was delivered with."""

from spamnb.mail.message import Message
from spamnb.mail.relays import is_outside_relay

_OURS = ("x-spamnb", "x-bogosity")
_LONGEST_LABEL = 40


def delivered_verdict(message: Message) -> str | None:
    """In lower case. We write at the top, so any header lower than an outside relay's is the sender's."""
    if not any(map(message.headers.__contains__, _OURS)):
        return None
    for name, value in message.fields:
        if name in _OURS:
            words = value.replace(";", " ").replace(",", " ").split()
            return (
                words[0].lower()
                if words and words[0].isascii() and len(words[0]) <= _LONGEST_LABEL
                else None
            )
        if name == "received" and is_outside_relay(value):
            break
    return None
