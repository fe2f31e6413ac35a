"""Bytes to text: the one place that knows about character sets."""

import codecs
from contextlib import suppress
from typing import Any

_DETECTION_BYTES = 4096


def to_text(data: bytes, declared: str = "") -> str:
    """Decode as a mail reader would: by the BOM, else by the declared name, else by detection."""
    if data.isascii() and b"\x1b" not in data and b"\0" not in data and "16" not in declared:
        return data.decode()  # most mail, which is spared the imports below
    import webencodings

    encoding = _named(declared)
    # Mail programs write US-ASCII or Latin-1, both windows-1252 here, when they do not know.
    if (encoding is None or encoding.name == "windows-1252") and b"\x1b$" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    if encoding is None or "ascii" in declared:
        import chardet  # slow to import, and few messages need it

        sample = b"\n".join(line for line in data.splitlines() if not line.isascii()) or data
        found = chardet.detect(
            sample[:_DETECTION_BYTES], encoding_era=chardet.EncodingEra.MODERN_WEB
        )
        encoding = _named(found["encoding"] or "")
    return str(webencodings.decode(data, encoding or webencodings.UTF8)[0])


def _named(name: str) -> Any:
    import webencodings

    encoding = webencodings.lookup(name)
    if name and encoding is None:
        with suppress(LookupError, ValueError):
            encoding = webencodings.lookup(codecs.lookup(name).name)
    return None if encoding is None or encoding.name == "replacement" else encoding
