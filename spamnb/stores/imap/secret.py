"""The password or token of an account. It is kept only in memory."""

import os

from spamnb.errors import UnavailableError, UsageError
from spamnb.stores.imap.url import Url


class Secret:
    """Comes from one of the two shell commands, or else from a prompt."""

    def __init__(self, password_command: str | None = None, token_command: str | None = None):
        if password_command and token_command:
            raise UsageError("give --password-command or --token-command, not both")
        self._password_command, self._token_command = password_command, token_command
        self._passwords: dict[tuple[str, str], str] = {}
        self._owner: tuple[str, str] | None = None

    @property
    def is_token(self) -> bool:
        return bool(self._token_command)

    def reveal(self, url: Url) -> str:
        """A password is asked for once. A token soon expires, so each login gets a new one."""
        login = url.user, url.host
        self._owner = self._owner or login
        if login != self._owner and (self._password_command or self._token_command):
            raise UsageError(
                "one account's secret would be sent to another; name one IMAP account at a time"
            )
        if self._token_command:
            return _first_line(self._token_command, "--token-command")
        if login not in self._passwords:
            self._passwords[login] = (
                _first_line(self._password_command, "--password-command")
                if self._password_command
                else _typed(url)
            )
        return self._passwords[login]


def _first_line(command: str, option: str) -> str:
    """Password managers print notes on further lines."""
    import subprocess

    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE)
    line = done.stdout.partition(b"\n")[0].removesuffix(b"\r")
    if done.returncode or not line:
        fault = f"exited with status {done.returncode}" if done.returncode else "printed nothing"
        raise UnavailableError(f"the {option} {fault}; run it by itself to see why")
    return line.decode(errors="replace")


def _typed(url: Url) -> str:
    from getpass import getpass

    if not os.isatty(0):
        raise UsageError(
            f"there is no terminal to ask for the password of {url.account}; "
            "give --password-command or --token-command"
        )
    try:
        return getpass(f"Password for {url.account}: ")
    except EOFError:
        raise KeyboardInterrupt from None
