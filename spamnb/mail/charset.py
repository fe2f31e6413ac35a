"""Bytes to text: the one place that knows about character sets."""

import codecs
from contextlib import suppress

_DETECTION_BYTES = 256  # enough, and less likely than more to hold a damaged letter


def to_text(data: bytes, declared: str = "") -> str:
    """Decode as a mail reader would: by the BOM, else by the declared name, else by detection."""
    is_plain = data.isascii() and b"\x1b" not in data and b"\0" not in data
    if is_plain and not declared.endswith(("16", "7", "le", "be")):
        return data.decode()  # most mail, which is spared the imports below
    import webencodings

    encoding = webencodings.lookup(declared)
    is_known = encoding is not None and encoding.name != "replacement"
    if not is_known and declared.startswith(("cp", "euc", "iso", "utf")):
        with suppress(LookupError, ValueError):  # Python's charsets, and not its other codecs
            return data.decode(declared, "replace")
    # Mail programs write US-ASCII or Latin-1, both windows-1252 here, when they do not know.
    if (not is_known or encoding.name == "windows-1252") and b"\x1b$" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    if is_known and "ascii" not in declared:
        return str(webencodings.decode(data, encoding)[0])
    from chardetng_py import EncodingDetector

    sample = b"\n".join(line for line in data.split(b"\n", 5000) if not line.isascii())
    detector = EncodingDetector()
    detector.feed((sample or data)[:_DETECTION_BYTES], last=False)
    found = codecs.lookup(detector.guess(tld=None, allow_utf8=True))
    return str(webencodings.decode(data, webencodings.Encoding(found.name, found))[0])
