"""How talking to a server fails."""

from spamnb.errors import SpamnbError, UnavailableError


class LoginError(SpamnbError, PermissionError):
    """The server refused the secret. Trying again could lock the account."""


class DisconnectedError(UnavailableError):
    """A connection that worked does so no longer."""


class RefusedError(UnavailableError):
    """The server answered a command with NO or BAD."""
