"""Read back the verdict that a message was delivered with."""

import re

from spamnb.mail.fields import split_fields
from spamnb.mail.relays import is_outside_relay
from spamnb.mail.stamp import header_end

_VERDICT = r"[a-z0-9_-]{1,40}"


def delivered_verdict(raw: bytes) -> str | None:
    """In lower case. We write at the top, so a header below an outside relay's is the sender's."""
    header = raw[: header_end(raw)]
    lowered = header.lower()
    if b"x-spamnb" not in lowered and b"x-bogosity" not in lowered:
        return None
    fields, _ = split_fields(header.decode(errors="replace"))
    for name, value in fields:
        if name in ("x-spamnb", "x-bogosity"):
            verdict = re.match(_VERDICT, value.lower())
            return verdict[0] if verdict else None
        if name == "received" and is_outside_relay(value):
            break
    return None
