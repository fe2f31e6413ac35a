"""Answer the verbs that ask for a verdict."""

import re
from collections.abc import Sequence

from spamnb.mail.stamp import stamp, unstamped
from spamnb.scoring.verdict import SPAM, Verdict
from spamnb.server.config import Config
from spamnb.server.headers import field_names, symbols, verdict_headers
from spamnb.server.judging import judged
from spamnb.server.models import Models
from spamnb.server.spamd.protocol import Request, scored_reply, spam_header

_REPORTED_EACH_WAY = 5
_LONGEST_REPORTED_TOKEN = 60
_START_OF_BODY = re.compile(rb"\r\n\r\n|\n\n")  # as spamc finds it


def score(
    request: Request, raw: bytes, config: Config, models: Models, user_folder: str | None
) -> tuple[bytes, Verdict]:
    """The reply, and the verdict in it."""
    reported = _REPORTED_EACH_WAY if request.verb.startswith("REPORT") else 0
    verdict, threshold, evidence = judged(raw, models, user_folder, config.log_fault, reported)
    is_spam = verdict.label == SPAM
    body: bytes | None
    match request.verb:
        case "PROCESS":
            body = _stamped(raw, verdict, threshold, config)
        case "HEADERS":
            body = _without_body(_stamped(raw, verdict, threshold, config), raw)
        case "CHECK":
            body = None
        case "SYMBOLS":
            body = symbols(verdict)
        case "REPORT_IFSPAM" if not is_spam:
            body = b""
        case _:
            body = _report(verdict, evidence)
    return scored_reply(request, spam_header(is_spam, verdict.log_odds, threshold), body), verdict


def _stamped(raw: bytes, verdict: Verdict, threshold: float, config: Config) -> bytes:
    fields = verdict_headers(verdict, threshold, config.spamassassin_headers)
    for name in reversed(field_names(config.spamassassin_headers)):
        raw = stamp(raw, name, fields[name]) if name in fields else unstamped(raw, name)
    return raw


def _report(verdict: Verdict, evidence: Sequence[tuple[str, float]]) -> bytes:
    # Exim copies the report into a header, so the mail's words must be plain ASCII.
    lines = (
        f"{share:+8.3f}  {ascii(token)[1:-1][:_LONGEST_REPORTED_TOKEN]}\n"
        for token, share in evidence
    )
    return verdict.header_value() + b"\n" + "".join(lines).encode()


def _without_body(stamped: bytes, raw: bytes) -> bytes:
    """All but what spamc will append from the original, so that no byte is lost or doubled."""
    found = _START_OF_BODY.search(raw)
    body = raw[found.end() :] if found else b""
    if stamped.endswith(body):
        return stamped[: len(stamped) - len(body)]
    found = _START_OF_BODY.search(stamped)
    return stamped[: found.end()] if found else stamped
