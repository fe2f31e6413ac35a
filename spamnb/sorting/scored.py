"""A message as `sort` and `review` show it."""

from typing import NamedTuple

from spamnb.mail.dates import message_date
from spamnb.mail.heading import Heading, heading
from spamnb.mail.identity import digest
from spamnb.mail.message import Message
from spamnb.scoring.verdict import Verdict


class Scored(NamedTuple):
    digest: bytes
    received: float | None
    """Tells a second delivery of the same message from the first."""
    heading: Heading
    verdict: Verdict


def scored(raw: bytes, verdict: Verdict) -> Scored:
    message = Message(raw)
    return Scored(digest(raw), message_date(message), heading(message), verdict)
