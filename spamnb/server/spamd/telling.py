"""Answer TELL, which learns or forgets a message."""

import os

from spamnb.errors import BadInputError, BusyError, NoModelError, SpamnbError, UsageError
from spamnb.features.tokenizer import tokenize
from spamnb.mail.identity import digest
from spamnb.mail.message import Message
from spamnb.server.config import Config
from spamnb.server.models import refuse_links
from spamnb.server.processes import locked
from spamnb.server.spamd.protocol import OK, Refusal, Request
from spamnb.server.users.traces import Features, Trace, read_traces, write_traces
from spamnb.training.corrections import forget, learn
from spamnb.training.examples import example_of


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
    teach = _teach if folder == config.model else _teach_user
    try:
        changed = teach(folder, label, raw)
    except (SpamnbError, OSError) as error:
        config.log_fault(f"cannot learn: {error}")
        return _refusal(error).reply
    done = b"DidSet: local\r\n" if label else b"DidRemove: local\r\n"
    return OK + (done if changed else b"") + b"\r\n"


def _teach(folder: str, label: str | None, raw: bytes) -> bool:
    """Whether the model changed."""
    if label is None:
        return bool(_forget(folder, raw))
    return not learn(folder, label, [example_of(raw)])[label]


def _teach_user(folder: str, label: str | None, raw: bytes) -> bool:
    """As `_teach`, and keep the traces in step with the corrections."""
    refuse_links(folder)
    earlier = read_traces(folder)  # forgetting one message removes the whole file
    changed = _teach(folder, label, raw)
    if label is None and not earlier:
        return changed
    with locked(folder):
        traces, name = earlier | read_traces(folder), digest(raw)
        traces.pop(name, None)
        if label is not None:
            message = Message(raw)
            traces[name] = Trace.of(Features.of(message, tokenize(message)))
        write_traces(folder, traces)
    return changed


def _forget(folder: str, raw: bytes) -> int:
    try:
        return forget(folder, [digest(raw)])
    except NoModelError:
        return 0


def _refusal(error: Exception) -> Refusal:
    """The error's own text names paths, so only the log gets that."""
    if isinstance(error, BusyError):
        return Refusal(os.EX_TEMPFAIL, "the model is busy")
    if isinstance(error, BadInputError | UsageError):
        return Refusal(os.EX_DATAERR, "the message or its class cannot be learned")
    return Refusal(os.EX_IOERR, "the model cannot be written")
