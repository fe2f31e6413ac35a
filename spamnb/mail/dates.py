"""When a message was received."""

from email.utils import mktime_tz, parsedate_tz

from spamnb.mail.message import Message


def message_date(message: Message) -> float | None:
    """By the newest Received line, which the sender cannot forge, or else by the Date header."""
    for text in (message.header("received").rpartition(";")[2], message.header("date")):
        try:
            if parsed := parsedate_tz(text[:100]):
                return float(mktime_tz(parsed))
        except (ValueError, OverflowError, IndexError):
            continue
    return None
