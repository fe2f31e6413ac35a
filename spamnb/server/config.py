"""What a daemon is told, and the limits that it keeps. docs/server.md states them."""

from collections.abc import Callable
from typing import NamedTuple

from spamnb.server.users.names import Users

BACKLOG = 1024
MAX_HEAD_BYTES = 8 * 1024  # of a spamd request
MAX_PACKET_BYTES = 2 * 1024 * 1024  # of the milter protocol, whose clients send 100 KB at most
MAX_RECIPIENTS = 1000  # that the milter remembers of a message; Postfix takes no more
MAX_REST_SECONDS = 2 * 60 * 60  # a milter connection is silent for as long as its SMTP client
# For each worker:
MAX_CONNECTIONS = 256
SMALL_REQUEST_BYTES = 256 * 1024  # up to here, a request never waits for memory
MAX_RUNNING_TELLS = 2
MAX_OPEN_TELLS = 64
CACHED_MODELS = 8


class Config(NamedTuple):
    model: str
    users: Users | None
    mail_uids: frozenset[int]
    """Accounts that may speak for any user."""
    allow_tell: bool
    reject_above: float | None
    spamassassin_headers: bool
    timeout: float
    max_size: int
    log_message: Callable[[str], None]
    log_fault: Callable[[str], None]
