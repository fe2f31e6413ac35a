"""imaps://user@host:port/folder. No error repeats a URL, which may hold a password."""

import re
from typing import NamedTuple

from spamnb.errors import UsageError

_PORTS = {"imap": 143, "imaps": 993}
_LAST_PORT = 65535
_URL = r"""(?xi)                            # imaps://me@example.com@mail.example:993/Lists/Python
    (?P<scheme> imaps? ) ://
    (?P<user> [^:/]+ ) @
    (?P<host> [\w-]+ (?: \.[\w-]+ )* \.? | \[ [0-9a-f:.]+ \] )
    (?: : (?P<port> [0-9]{1,5} ) )?
    (?: / (?P<folder> [^?]* ) )?
"""
_PASSWORD = r"[^/]*//[^:/]*:.*@"


class Url(NamedTuple):
    scheme: str
    user: str
    host: str
    """An IPv6 address keeps its brackets."""
    port: int
    folder: str
    """Empty for the whole account."""

    @property
    def account(self) -> str:
        """The URL without its folder, spelled one way however it was given."""
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{_escaped(self.user, '%:/')}@{self.host}{port}"

    def of_folder(self, name: str) -> str:
        return f"{self.account}/{_escaped(name, '%?')}"


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("imap://", "imaps://"))


def parse_url(text: str) -> Url:
    from urllib.parse import unquote  # every path is put to `is_url`, which does without it

    found = re.fullmatch(_URL, text)
    if not found and re.match(_PASSWORD, text):
        raise UsageError(
            "a password in the URL would show in the list of processes; "
            "take it out, and give --password-command or type it when asked"
        )
    if not found or int(found["port"] or 0) > _LAST_PORT or not unquote(text).isprintable():
        raise UsageError(
            "that is not the URL of an account; write imaps://USER@HOST or imaps://USER@HOST:PORT"
        )
    scheme = found["scheme"].lower()
    return Url(
        scheme,
        unquote(found["user"]),
        found["host"].lower(),
        int(found["port"] or _PORTS[scheme]),
        unquote((found["folder"] or "").rstrip("/")),
    )


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(c):02X}" if c in special else c for c in text)
