"""A message as `sort` and `review` show it."""

from collections.abc import Callable
from typing import NamedTuple

from spamnb.mail.dates import message_date
from spamnb.mail.heading import Heading, heading
from spamnb.mail.identity import digest
from spamnb.mail.message import Message
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import Verdict


class Scored(NamedTuple):
    digest: bytes
    received: float | None
    """Tells a second delivery of the same message from the first."""
    heading: Heading
    verdict: Verdict

    @property
    def delivery(self) -> tuple[bytes, float | None]:
        return self.digest, self.received


def scored(raw: bytes, scorer: Scorer) -> Scored:
    message = Message(raw)
    return _with_heading(raw, message, scorer.score_decoded(raw, message))


def scored_if(raw: bytes, scorer: Scorer, is_wanted: Callable[[Verdict], bool]) -> Scored | None:
    message = Message(raw)
    verdict = scorer.score_decoded(raw, message)
    return _with_heading(raw, message, verdict) if is_wanted(verdict) else None


def _with_heading(raw: bytes, message: Message, verdict: Verdict) -> Scored:
    return Scored(digest(raw), message_date(message), heading(message), verdict)
