"""The one place where errors become a line on standard error and an exit code."""

import os
from collections.abc import Callable

from spamnb import errors
from spamnb.cli.terminal import flush, warn

_INTERRUPTED = 130
_CODES: list[tuple[type[BaseException], int]] = [
    (errors.UsageError, os.EX_USAGE),
    (errors.MissingInputError, os.EX_NOINPUT),
    (errors.BadInputError, os.EX_DATAERR),
    (errors.NoModelError, os.EX_NOINPUT),
    (errors.DamagedModelError, os.EX_DATAERR),
    (errors.NewerModelError, os.EX_CONFIG),
    (errors.BusyError, os.EX_TEMPFAIL),
    (errors.UnavailableError, os.EX_UNAVAILABLE),
    (PermissionError, os.EX_NOPERM),
    (FileNotFoundError, os.EX_NOINPUT),
    (OSError, os.EX_IOERR),
    (MemoryError, os.EX_OSERR),
    (KeyboardInterrupt, _INTERRUPTED),
]


def exit_code(command: Callable[[], int | None], on_error: int | None = None) -> int:
    """Run a command. `on_error` is for callers to whom every failure must look the same."""
    try:
        code = command() or 0
        flush()
    except SystemExit:
        raise
    except BaseException as error:
        if os.environ.get("SPAMNB_DEBUG"):
            import traceback

            traceback.print_exc()
        warn(_described(error))
        return on_error or next(
            (code for kind, code in _CODES if isinstance(error, kind)), os.EX_SOFTWARE
        )
    return code


def _described(error: BaseException) -> str:
    if isinstance(error, errors.UnreadableMailError) and ";" not in str(error):
        return f"the message cannot be scored: {error}; `spamnb filter` would pass it on as unsure"
    if isinstance(error, errors.SpamnbError):
        return str(error)
    if isinstance(error, BrokenPipeError):
        return "the output was closed early; let the next command read all of it"
    if isinstance(error, OSError):
        place = (
            f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
        )
        return (
            f"{place}{error.strerror or error}; check the path, its permissions and the free space"
        )
    if isinstance(error, MemoryError):
        return "out of memory; raise the memory limit, lower --jobs or prune the model"
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    return f"internal error: {error!r:.200}; please report it, with the output under SPAMNB_DEBUG=1"
