"""The results of SPF, DKIM and DMARC that the receiving side wrote (RFC 8601).

A sender's fields all lie below the Received line of the relay that brought its message, so those
above that line are the receiver's. Gmail and Sendmail write theirs just below it. There a field
counts if it bears the receiver's name, since the RFC has a receiver remove forgeries of that.
"""

import re
from collections.abc import Iterable

from spamnb.mail.relays import read_relay
from spamnb.mail.syntax import without_comments

Fields = Iterable[tuple[str, str]]

_MAX_CHARACTERS = 4000
_MAX_FIELDS = 20
_RESULT = r"(?:^|;)\s*+(spf|dkim|dmarc)\s*+(?:/\s*+\d\s*+)?=\s*+([a-z]{1,20})"
_DMARC_FAILURE = r"(?i)(?:^|;)\s*+dmarc\s*+=\s*+fail"


def results(fields: Fields) -> list[str]:
    """Such as "spf=pass". The topmost field to name a method speaks for it."""
    above, beside, _ = _receivers_fields(fields)
    found: list[tuple[str, str]] = []
    for name, value in above or beside:
        known = dict(found)
        found += [result for result in _read(name, value) if result[0] not in known]
    return [f"{method}={outcome}" for method, outcome in dict.fromkeys(found)]


def fails_dmarc(fields: Fields) -> bool:
    """Whether any field of the receiver's says so, whatever the others say."""
    above, beside, lower = _receivers_fields(fields)
    # A receiver quotes the sender's own words, whose brackets could open a comment.
    return any(
        ("dmarc", "fail") in _read(name, value) or re.search(_DMARC_FAILURE, value)
        for name, value in (*above, *beside, *lower)
        if name == "authentication-results"
    )


def _receivers_fields(fields: Fields) -> tuple[Fields, Fields, Fields]:
    """Those above the outside relay; and in the receiver's name, next to it and further down."""
    above: list[tuple[str, str]] = []
    beside: list[tuple[str, str]] = []
    lower: list[tuple[str, str]] = []
    place, receiver = above, ""
    for name, value in fields:
        if name == "received":
            if place is not above:
                place = lower
            elif (relay := read_relay(value)).is_outside:
                place, receiver = beside, relay.receiver
        elif name == "authentication-results":
            if place is above or _is_by(value, receiver):
                place.append((name, value))
        elif name == "received-spf" and place is not lower:
            place.append((name, value))
    # Received-SPF names no author, so below the line it needs a field that does.
    if all(name == "received-spf" for name, _ in beside):
        beside = []
    return above[:_MAX_FIELDS], beside[:_MAX_FIELDS], lower[:_MAX_FIELDS]


def _is_by(value: str, receiver: str) -> bool:
    """Whether the field names the receiver, its domain or a host beside it in that domain."""
    name = without_comments(value[:200].partition(";")[0]).strip().partition(" ")[0].strip('"')
    name, domain = name.lower(), receiver.partition(".")[2]
    return name == receiver or ("." in domain and domain in (name, name.partition(".")[2]))


def _read(name: str, value: str) -> list[tuple[str, str]]:
    value = value[:_MAX_CHARACTERS].lower()
    if name == "received-spf":
        return re.findall(_RESULT, "spf=" + value[:20])[:1]
    return re.findall(_RESULT, without_comments(value, keep_quoted=False))
