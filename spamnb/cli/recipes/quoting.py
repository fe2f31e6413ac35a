"""Write a path or a name so that one program's configuration reads it back unchanged."""

import re
import shlex
from collections.abc import Callable

from spamnb.errors import UsageError


def refuse(text: str, pattern: str, reader: str) -> str:
    if found := re.search(pattern, text):
        raise UsageError(
            f"{reader} cannot hold the {found[0]!r} in {text}; "
            "use a name without it, such as a symbolic link's"
        )
    return text


def _backslashed(text: str, quote: str, special: str = "") -> str:
    return quote + re.sub(f"[\\\\{quote}{special}]", r"\\\g<0>", text) + quote


def _cron(text: str) -> str:
    # Crons differ on whether a doubled backslash is one or two.
    parts = refuse(text, r"\\", "a crontab").split("%")
    return r"\%".join(map(shlex.quote, parts))


def _systemd(text: str) -> str:
    word = text if shlex.quote(text) == text else _backslashed(text, '"')
    return word.replace("%", "%%").replace("$", "$$")


def _getmail(text: str) -> str:
    """getmail expands both of these, and has no escape for either."""
    return refuse(text, r"\$|%\(", "a getmailrc")


QUOTINGS: dict[str, Callable[[str], str]] = {
    "sh": shlex.quote,  # procmail's too
    "maildrop": lambda text: _backslashed(text, "'"),
    "cron": _cron,
    "systemd": _systemd,
    "systemd-program": lambda text: _systemd(refuse(text, r"""["'\\$]""", "a systemd command")),
    "mutt": lambda text: _backslashed(text, '"', "$`"),
    "getmail": _getmail,
    "getmail-argument": lambda text: ascii(_getmail(text)),
    "sieve": lambda text: _backslashed(text, '"'),
    "as-is": str,
    "word": lambda text: refuse(text, r"[^\w./@+-]", "this recipe"),
}
