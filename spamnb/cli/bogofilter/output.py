"""A verdict in bogofilter's words and exit codes."""

from spamnb import __version__
from spamnb.cli.bogofilter.flags import Call
from spamnb.cli.terminal import printable, say
from spamnb.scoring.verdict import SPAM, UNSURE, Verdict

HEADER = "X-Bogosity"
EXIT_ERROR = 3
_EXITS = {"Spam": 0, "Ham": 1, "Unsure": 2}


def header_value(verdict: Verdict) -> str:
    """Nothing is added to it, not even our name: KMail looks for "spam" anywhere in it."""
    return f"{_word(verdict)}, tests=bogofilter, spamicity={_spamicity(verdict):.6f}, version={__version__}"


def report(call: Call, verdict: Verdict, path: str | None = None) -> None:
    place = f"{printable(path)} " if path else ""
    letter, spamicity = _word(verdict)[0], _spamicity(verdict)
    if call.letters.count("T") > 1:
        say(f"{place}{spamicity:.16f}")
    elif call.has("T"):
        say(f"{place}{letter} {spamicity:.6g}")
    elif call.has("t"):
        say(f"{letter} {spamicity:.6f}")
    elif call.has("v"):
        say(f"{place}{HEADER}: {header_value(verdict)}")


def exit_for(call: Call, verdict: Verdict) -> int:
    return 0 if call.has("e") else _EXITS[_word(verdict)]


def _word(verdict: Verdict) -> str:
    """A class of the user's own is wanted mail."""
    return {SPAM: "Spam", UNSURE: "Unsure"}.get(verdict.label, "Ham")


def _spamicity(verdict: Verdict) -> float:
    """-TT shows only this, so a model that cannot decide yet must not look certain."""
    return 0.5 if verdict.reason else verdict.probability
