"""The results of SPF, DKIM and DMARC that the receiving side wrote (RFC 8601).

A sender's fields all lie below the Received line of the relay that brought its message, so those
above that line are the receiver's. Gmail and Sendmail write theirs just below it. There a field
counts if it bears the receiver's name, since the RFC has a receiver remove forgeries of that.
"""

import re
from collections.abc import Iterator

from spamnb.mail.fields import Field
from spamnb.mail.relays import read_relay
from spamnb.mail.syntax import without_comments

_RESULTS, _SPF = "authentication-results", "received-spf"
_MAX_CHARACTERS = 4000
_MAX_FIELDS = 20
_RESULT = r";\s*+(spf|dkim|dmarc)\s*+(?:/\s*+\d\s*+)?=\s*+([a-z]{1,20})"
_DMARC_FAILURE = r"(?i)(?:^|;)\s*+dmarc\s*+=\s*+fail"


def results(fields: list[Field]) -> list[str]:
    """Such as "spf=pass". The topmost field to name a method speaks for it."""
    rest = iter(fields)
    trusted, receiver = _down_to_relay(rest)
    if all(name == _SPF for name, _ in trusted):
        trusted += _just_below(rest, receiver)
    found: list[tuple[str, str]] = []
    for name, value in trusted[:_MAX_FIELDS]:
        known = dict(found)
        found += [result for result in _read(name, value) if result[0] not in known]
    return [f"{method}={outcome}" for method, outcome in dict.fromkeys(found)]


def fails_dmarc(fields: list[Field]) -> bool:
    """Whether any field of the receiver's says so, whatever the others say."""
    rest = iter(fields)
    trusted, receiver = _down_to_relay(rest)
    # The receiver may have several servers, and a forged failure harms only its forger.
    trusted += [field for field in rest if field[0] == _RESULTS and _is_by(field[1], receiver)]
    # A receiver quotes the sender's own words, whose brackets could open a comment.
    return any(
        ("dmarc", "fail") in _read(name, value) or re.search(_DMARC_FAILURE, value)
        for name, value in trusted[:_MAX_FIELDS]
        if name == _RESULTS
    )


def _down_to_relay(fields: Iterator[Field]) -> tuple[list[Field], str]:
    """The fields of results above the last outside relay, and the host that wrote its line."""
    above: list[Field] = []
    for name, value in fields:
        if name == "received" and (relay := read_relay(value)).is_outside:
            return above, relay.receiver
        if name in (_RESULTS, _SPF):
            above.append((name, value))
    return above, ""


def _just_below(fields: Iterator[Field], receiver: str) -> list[Field]:
    """Those in the receiver's name, down to the next relay. Received-SPF names no author."""
    below = []
    for name, value in fields:
        if name == "received":
            break
        if name == _RESULTS and _is_by(value, receiver):
            below.append((name, value))
    return below


def _is_by(value: str, receiver: str) -> bool:
    """Whether the field names the receiver, its domain or a host beside it in that domain."""
    name = without_comments(value[:200].partition(";")[0]).strip().partition(" ")[0].strip('"')
    name, domain = name.lower(), receiver.partition(".")[2]
    return name == receiver or ("." in domain and domain in (name, name.partition(".")[2]))


def _read(name: str, value: str) -> list[tuple[str, str]]:
    value = value[:_MAX_CHARACTERS].lower()
    if name == _SPF:
        return re.findall(_RESULT, ";spf=" + value[:20])[:1]
    # Exchange starts with a result, where others name themselves.
    return re.findall(_RESULT, ";" + without_comments(value, keep_quoted=False))
