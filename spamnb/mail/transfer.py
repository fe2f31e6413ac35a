"""Undo a part's transfer encoding, keeping whatever can be read of a damaged one."""

import binascii
import re
from contextlib import suppress

from spamnb.mail.charset import is_utf8

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_ASCII = bytes(range(128))
_NOT_BASE64 = bytes(range(256)).translate(None, _BASE64 + b"=")
_SURELY_TEXT_BYTES = 16  # fewer may be valid UTF-8 by chance
_MAX_UUENCODED_LINES = 50_000


def transfer_readings(content: bytes, encoding: str) -> list[bytes]:
    """The decoded bytes. Damaged base64 gives two: our best guess, then the standard's reading."""
    if "base64" in encoding:
        return _base64_readings(content)
    if "quoted" in encoding:
        # Relays may pad a line after its soft break. Line ends are quicker to seek than "=".
        if re.search(rb"\n(?<=[ \t]\n)", content):
            content = re.sub(rb"=[ \t]++\n", b"", content)
        return [binascii.a2b_qp(content)]
    if "uue" in encoding:
        return [_from_uuencoding(content) or content]
    return [content]


def from_base64(content: bytes) -> bytes:
    """As the standard asks, without the characters that are not base64. Padding may be missing."""
    decoded = bytearray()
    for run in re.finditer(rb"[^=]{2,}", content.translate(None, _NOT_BASE64)):
        letters = run[0]
        decoded += binascii.a2b_base64((letters[:-1] if len(letters) % 4 == 1 else letters) + b"==")
    return bytes(decoded)


def _base64_readings(content: bytes) -> list[bytes]:
    with suppress(binascii.Error):
        return [binascii.a2b_base64(content.replace(b"\n", b""), strict_mode=True)]
    standard = from_base64(content)
    is_text = len(standard) >= _SURELY_TEXT_BYTES and is_utf8(standard)
    if is_text or (guess := _salvaged(content)) == standard:
        return [standard]
    return [guess, standard]


def _salvaged(content: bytes) -> bytes:
    # Lines past the first 30,000 stay together, which bounds the time.
    lines = content.strip().split(b"\n", 30_000)
    # Gateways decode a body and leave its header as it was.
    first = lines[0] if len(lines[0]) > 7 else b"?"
    if not _looks_encoded(first) and not _looks_encoded(b"".join(lines[:4])):
        return content
    # Line by line, so that a lost character spoils one line and a list's footer stays text.
    return b"".join(
        from_base64(line) if _looks_encoded(line) else b"\n%s\n" % line for line in lines
    )


def _looks_encoded(line: bytes) -> bool:
    """Prose has spaces or 8-bit letters; damaged base64 has only the odd stray character."""
    line = line.strip().rstrip(b"=")
    strays = line.translate(None, _BASE64)
    gaps = strays.count(b" ") + len(strays.translate(None, _ASCII))
    return 4 * len(strays) <= len(line) and 20 * gaps <= len(line)


def _from_uuencoding(content: bytes) -> bytes:
    decoded = bytearray()
    for line in content.split(b"\n", _MAX_UUENCODED_LINES):
        if line and not line.startswith((b"begin ", b"end")):
            with suppress(binascii.Error):
                decoded += binascii.a2b_uu(line)
    return bytes(decoded)
