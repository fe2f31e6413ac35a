"""Tell an mbox on standard input from one message that starts with a From line."""

import os
import re

from spamnb.mail.stamp import header_end
from spamnb.stores import compression, mbox

_GIT_PATCH = b" Mon Sep 17 00:00:00 2001"  # the date that `git format-patch` always writes


def is_mbox(data: bytes) -> bool:
    """procmail quotes no From line in a body, so what looks like a second message may be text."""
    if data.startswith(compression.MAGIC):
        return True  # or one message, which is then read as one
    first = mbox.first_separator(data)
    if first is None or "PROCMAIL_VERSION" in os.environ:
        return False
    later = (at for at in mbox.separators(data, len(data)) if at > first)
    later = (at for at in later if _GIT_PATCH not in data[at : data.find(b"\n", at)])
    second = next(later, None)
    if second is None:
        return False
    # What lies inside the first message's MIME parts belongs to it.
    end = _end_of_parts(data, first, second)
    return any(at >= end for at in (second, *later))


def _end_of_parts(data: bytes, first: int, second: int) -> int:
    message = data[first:second]
    boundary = re.search(rb'(?i)\bboundary="?([^"\s;]+)', message[: header_end(message)])
    return data.find(b"\n--%b--" % boundary[1], first) if boundary else -1
