"""Answer the verbs that ask for a verdict."""

import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from spamnb.mail.stamp import stamp
from spamnb.scoring.delivery import judge
from spamnb.scoring.explanation import explain
from spamnb.scoring.verdict import HEADER, SPAM, Verdict
from spamnb.server.models import Models
from spamnb.server.spamd.protocol import Request, scored_reply, spam_header

_THRESHOLD_WITHOUT_MODEL = 5.0  # spamd's usual one
_REPORTED_EACH_WAY = 5
_LONGEST_REPORTED_TOKEN = 60
_START_OF_BODY = re.compile(rb"\r\n\r\n|\n\n")  # as spamc finds it
# HTML, Chinese, and an undeclared legacy charset: each loads a library on first use.
_WARM_UP = (
    b"Subject: a\nContent-Type: text/html; charset=utf-8\n\n"
    + '<p style="color:red"><a href="http://example.com/">é</a>你好世界'.encode(),
    b"Subject: a\n\n" + "Добрый день, это письмо без кодировки".encode("cp1251"),
)


def warm_up() -> None:
    import_module("spamnb.scoring.loaded_column")
    for raw in _WARM_UP:
        # Should a library be broken, the requests that need it will say so.
        with suppress(Exception):
            tokenize(Message(raw))


def score(
    request: Request,
    raw: bytes,
    models: Models,
    user_folder: str | None,
    log_fault: Callable[[str], None],
) -> tuple[bytes, Verdict]:
    """The reply, and the verdict in it."""
    threshold = _THRESHOLD_WITHOUT_MODEL
    evidence: list[tuple[str, float]] = []

    def decide() -> Verdict:
        nonlocal threshold
        scorer = models.scorer(user_folder)
        threshold = scorer.threshold
        if not request.verb.startswith("REPORT"):
            return scorer.score(raw)
        explanation = explain(scorer, raw)
        for side in explanation.strongest(_REPORTED_EACH_WAY):
            evidence.extend(side)
        return explanation.verdict

    verdict = judge(decide, log_fault)
    spam = spam_header(verdict.label == SPAM, verdict.log_odds, threshold)
    return scored_reply(request, spam, _body(request.verb, raw, verdict, evidence)), verdict


def _body(
    verb: str, raw: bytes, verdict: Verdict, evidence: list[tuple[str, float]]
) -> bytes | None:
    if verb in ("PROCESS", "HEADERS"):
        stamped = stamp(raw, HEADER, verdict.header_value())
        return stamped if verb == "PROCESS" else _without_body(stamped, raw)
    if verb == "CHECK":
        return None
    if verb == "SYMBOLS":
        names = (re.sub(r"\W", "_", name) for name in (verdict.label, verdict.reason) if name)
        return ",".join(f"SPAMNB_{name.upper()}" for name in names).encode()
    if verb == "REPORT_IFSPAM" and verdict.label != SPAM:
        return b""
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
