"""A bare text as the smallest message that holds it, so that it is read like any other mail."""

import re
import unicodedata

from spamnb.errors import UsageError
from spamnb.stores.formats import is_mail
from spamnb.stores.reading import one_message

_HEADER = "Content-Type: text/plain; charset=utf-8\n"
# A spreadsheet or an editor puts these in as it pleases, so they say nothing of the text.
_AS_TYPED = str.maketrans("‘’“”–—\N{NO-BREAK SPACE}", "''\"\"-- ")


def text_message(text: str, subject: str = "") -> bytes:
    """The message whose body is `text`. Nothing in either string can become a header field."""
    title = " ".join(subject.split())
    header = f"Subject: {title}\n{_HEADER}" if title else _HEADER
    body = "\n".join(text.strip().splitlines())
    message = f"{header}\n{body}\n".translate(_AS_TYPED)
    return unicodedata.normalize("NFC", message).encode(errors="replace")


def as_message(given: bytes | str) -> bytes:
    """Bytes are mail. So is a string that opens with a mail header; any other is a bare text."""
    if isinstance(given, bytes | bytearray | memoryview):
        return one_message(bytes(given))
    if not isinstance(given, str):
        raise UsageError(
            f"a message must be bytes or a string, not {type(given).__name__}; read the file first"
        )
    raw = given.encode(errors="replace")
    has_header = is_mail(raw) and re.search(rb"\n\r?\n", raw)
    return one_message(raw) if has_header else text_message(given)
