"""The header fields that tell a verdict: ours and, if asked for, SpamAssassin's."""

import re

from spamnb.scoring.verdict import HEADER, SPAM, Verdict

_STATUS, _FLAG = b"X-Spam-Status", b"X-Spam-Flag"
_MOST_TENTHS = 9_999_999  # spamc reads numbers in single precision


def field_names(spamassassin: bool) -> tuple[bytes, ...]:
    """Of the fields that we may write. Copies that come with a message are forged, or stale."""
    return (HEADER, _STATUS, _FLAG) if spamassassin else (HEADER,)


def verdict_headers(verdict: Verdict, threshold: float, spamassassin: bool) -> dict[bytes, bytes]:
    """Values by name, from the top of the header down."""
    fields = {HEADER: verdict.header_value()}
    if spamassassin:
        is_spam = verdict.label == SPAM
        fields[_STATUS] = b"%s, score=%.1f required=%.1f tests=%s" % (
            b"Yes" if is_spam else b"No",
            *rounded(is_spam, verdict.log_odds, threshold),
            symbols(verdict),
        )
        if is_spam:  # spamass-milter takes a flag of any value for a yes
            fields[_FLAG] = b"YES"
    return fields


def symbols(verdict: Verdict) -> bytes:
    """The verdict and its reason, as if they were SpamAssassin's rules."""
    names = (re.sub(r"\W", "_", name) for name in (verdict.label, verdict.reason) if name)
    return ",".join(f"SPAMNB_{name.upper()}" for name in names).encode()


def rounded(is_spam: bool, log_odds: float, threshold: float) -> tuple[float, float]:
    """Score and threshold to one decimal, such that `score >= threshold` just if it is spam.

    Exim and isbg make that test themselves, whatever the verdict says.
    """
    score, limit = _tenths(log_odds), _tenths(threshold)
    score = max(score, limit) if is_spam else min(score, limit - 1)
    return score / 10, limit / 10


def _tenths(number: float) -> int:
    return round(max(-_MOST_TENTHS, min(_MOST_TENTHS, number * 10)))
