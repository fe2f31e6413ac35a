"""When a stored message was delivered."""

import os

from spamnb.stores import mbox
from spamnb.stores.files import SINGLE, MailFile
from spamnb.stores.reading import Stored, is_stream


def delivery_time(file: MailFile, stored: Stored) -> float | None:
    """When the message arrived, in seconds since 1970, as far as its store tells."""
    if not is_stream(file) and (file.rule.startswith(SINGLE) or _fills_file(file, stored)):
        return file.mtime_ns / 1e9
    return mbox.separator_time(stored.envelope)


def _fills_file(file: MailFile, stored: Stored) -> bool:
    """Whether this is an EML file, which may start with a From line, and not an mbox."""
    spare = file.size - len(stored.envelope) - len(stored.raw)
    return not stored.envelope or (0 <= spare < 20 and os.path.isdir(file.folder))
