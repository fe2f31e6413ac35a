"""The line that the log gets for each message. Of the mail it holds only the Message-ID."""

import re
from time import monotonic

from spamnb.mail.stamp import field_value, header_end
from spamnb.scoring.verdict import Verdict

_LONGEST_VALUE = 200
# The first <...>, or else the first word: a sender may put any text after it.
_IDENTIFIER = re.compile(rb"<[^<>\s]*>|\S+")


def verdict_fields(verdict: Verdict) -> str:
    reason = f" reason={verdict.reason}" if verdict.reason else ""
    return f"verdict={verdict.label} log-odds={verdict.log_odds:+.2f}{reason}"


def message_fields(raw: bytes, user: str, started: float | None = None) -> str:
    """What the message cost since `started`, whom it was for, and how to find it in other logs."""
    found = _IDENTIFIER.search(field_value(raw[: header_end(raw)], b"Message-ID") or b"")
    cost = f"bytes={len(raw)}"
    if started is not None:
        cost += f" ms={(monotonic() - started) * 1000:.1f}"
    return f"{cost} user={quoted(user)} message-id={quoted(found[0] if found else b'')}"


def quoted(value: str | bytes) -> str:
    """As one word of ASCII in single quotes, so that it cannot pass for another field or line."""
    text = value if isinstance(value, str) else value.decode("latin-1")
    escaped = text[:_LONGEST_VALUE].encode("unicode_escape").decode()
    return "'" + escaped.replace("'", r"\x27").replace(" ", r"\x20") + "'"
