"""Scoring for delivery, where no fault may stop the mail."""

from collections.abc import Callable

from spamnb.errors import DamagedModelError, NewerModelError, NoModelError, UnreadableMailError
from spamnb.scoring.verdict import UNSURE, Verdict, no_verdict

_REASONS: list[tuple[type[BaseException], str]] = [
    (NoModelError, "no-model"),
    (DamagedModelError, "damaged-model"),
    (NewerModelError, "newer-model"),
    (OSError, "unreadable-model"),
    (UnreadableMailError, "unreadable-mail"),
]


def judge(score: Callable[[], Verdict], report: Callable[[str], None]) -> Verdict:
    """The verdict or, after a fault that a retry would only repeat, `unsure` with its reason."""
    try:
        verdict = score()
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a parser's panic is no Exception
        reason = next((reason for kind, reason in _REASONS if isinstance(error, kind)), None)
        # An unforeseen error's text might quote the mail.
        report(
            f"unsure: {reason}: {error}"
            if reason
            else f"unsure: internal-error: {type(error).__name__}"
        )
        return no_verdict(reason or "internal-error")
    if verdict.label == UNSURE and verdict.reason:
        report(f"unsure: {verdict.reason}")
    return verdict


def to_syslog(line: str) -> None:
    """A fault, for the mail log."""
    _syslog(ascii(line)[1:-1], is_fault=True)


def log_verdict(verdict: Verdict, raw: bytes, user: str) -> None:
    """One line for the mail log, as the daemon would write it."""
    from spamnb.scoring.log_lines import message_fields, verdict_fields

    _syslog(f"FILTER {verdict_fields(verdict)} {message_fields(raw, user)}", is_fault=False)


def _syslog(line: str, is_fault: bool) -> None:
    import syslog

    syslog.openlog("spamnb", syslog.LOG_PID, syslog.LOG_MAIL)
    syslog.syslog(syslog.LOG_WARNING if is_fault else syslog.LOG_INFO, line)
