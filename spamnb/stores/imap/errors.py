"""How talking to a server fails."""

from spamnb.errors import SpamnbError, UnavailableError


class LoginError(SpamnbError, PermissionError):
    """There is no secret, or the server refused it. Trying again could lock the account."""


class DisconnectedError(UnavailableError):
    """The server is out of reach for now."""


class RefusedError(UnavailableError):
    """The server answered a command with NO or BAD."""
