"""A bare text as the smallest message that holds it, so that it is read like any other mail."""

import unicodedata

_HEADER = "Content-Type: text/plain; charset=utf-8\n"


def text_message(text: str, subject: str = "") -> bytes:
    """The message whose body is `text`. Nothing in either string can become a header field."""
    title = " ".join(subject.split())
    header = f"Subject: {title}\n{_HEADER}" if title else _HEADER
    body = "\n".join(text.strip().splitlines())
    return unicodedata.normalize("NFC", f"{header}\n{body}\n").encode(errors="replace")
