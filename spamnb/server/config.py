"""What a daemon is told, and the limits that it keeps. docs/server.md states them."""

from collections.abc import Callable
from typing import NamedTuple

MAX_HEAD_BYTES = 8 * 1024
BACKLOG = 1024
# For each worker:
MAX_CONNECTIONS = 256
SMALL_REQUEST_BYTES = 256 * 1024  # up to here, a request never waits for memory
MAX_RUNNING_TELLS = 2
MAX_OPEN_TELLS = 64
CACHED_MODELS = 8


class Config(NamedTuple):
    model: str
    user_models: str | None
    mail_uids: frozenset[int]
    """Accounts that may speak for any user."""
    allow_tell: bool
    timeout: float
    max_size: int
    log_message: Callable[[str], None]
    log_fault: Callable[[str], None]
