"""Pass one message from standard input to standard output, with a verdict in its header."""

import os
from collections.abc import Callable

from spamnb.cli.incoming import incoming, unwrapped
from spamnb.cli.terminal import write
from spamnb.mail.stamp import stamp
from spamnb.scoring.delivery import judge, log_verdict, to_syslog
from spamnb.scoring.folder import model_folder
from spamnb.scoring.verdict import HEADER, Verdict


def run_filter(model: str | None, threshold: float | None = None, log: str | None = None) -> int:
    """With `log`, the verdict also goes to the mail log under that user's name."""
    pass_through(model, threshold, HEADER, Verdict.header_value, log)
    return 0


def pass_through(
    model: str | None,
    threshold: float | None,
    header: bytes,
    value: Callable[[Verdict], bytes],
    log: str | None = None,
) -> Verdict:
    raw, rest = incoming()
    verdict = _silently(lambda: judge(lambda: _score(model, raw, threshold), to_syslog))
    write(stamp(raw, header, value(verdict)))
    for chunk in rest:
        write(chunk)
    if log is not None:
        log_verdict(verdict, raw, log)
    return verdict


def _score(model: str | None, raw: bytes, threshold: float | None) -> Verdict:
    from spamnb.scoring.scorer import Scorer  # here, so that a broken library cannot stop the mail

    return Scorer.open(model_folder(model)).score(unwrapped(raw), threshold)


def _silently(work: Callable[[], Verdict]) -> Verdict:
    """getmail fails on any text on standard error, and Exim merges it into the message."""
    try:
        saved = os.dup(2)
    except OSError:
        return work()
    with open(os.devnull, "wb") as null:
        os.dup2(null.fileno(), 2)
    try:
        return work()
    finally:
        os.dup2(saved, 2)
        os.close(saved)
