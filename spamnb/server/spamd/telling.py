"""Answer TELL, which learns or forgets a message."""

import os

from spamnb.errors import BadInputError, BusyError, NoModelError, SpamnbError, UsageError
from spamnb.mail.identity import digest
from spamnb.parallel.workers import Workers
from spamnb.server.config import Config
from spamnb.server.models import refuse_links
from spamnb.server.spamd.protocol import OK, Refusal, Request
from spamnb.training.corrections import forget, learn
from spamnb.training.examples import example_of

_IN_THIS_PROCESS = Workers(jobs=1)


def lesson_of(request: Request) -> str | None:
    """The class to learn the message as, or None to forget it."""
    to_set, to_remove = (
        b"local" in request.headers.get(name, b"").lower().replace(b",", b" ").split()
        for name in (b"set", b"remove")
    )
    label = request.headers.get(b"message-class", b"").decode(errors="replace")
    if to_set == to_remove or (to_set and not label):
        raise Refusal(os.EX_USAGE, "TELL needs Set: local with a Message-class, or Remove: local")
    return label if to_set else None


def tell(config: Config, folder: str, label: str | None, raw: bytes) -> bytes:
    """The reply. This may wait for the model's lock, and may refit the model."""
    try:
        if folder != config.model:
            refuse_links(folder)
        if label is None:
            done = b"DidRemove: local\r\n" if _forget(folder, raw) else b""
        else:
            new = learn(folder, label, [(example_of(raw), None)], _IN_THIS_PROCESS)
            done = b"DidSet: local\r\n" if new else b""
    except (SpamnbError, OSError) as error:
        config.log_fault(f"cannot learn: {error}")
        return _refusal(error).reply
    return OK + done + b"\r\n"


def _forget(folder: str, raw: bytes) -> int:
    try:
        return forget(folder, [digest(raw)], _IN_THIS_PROCESS)
    except NoModelError:
        return 0


def _refusal(error: Exception) -> Refusal:
    """The error's own text names paths, so only the log gets that."""
    if isinstance(error, BusyError):
        return Refusal(os.EX_TEMPFAIL, "the model is busy")
    if isinstance(error, BadInputError | UsageError):
        return Refusal(os.EX_DATAERR, "the message or its class cannot be learned")
    return Refusal(os.EX_IOERR, "the model cannot be written")
