"""Undo a part's transfer encoding, keeping whatever can be read of a damaged one."""

import binascii
import re

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_ASCII = bytes(range(128))
_NOT_BASE64 = bytes(set(range(256)) - set(_BASE64))


def decode_transfer(content: bytes, encoding: str) -> bytes:
    if "quoted" in encoding:
        if b" \n" in content:  # relays may pad a line after its soft break
            content = re.sub(rb"= +\n", b"", content)
        return binascii.a2b_qp(content)
    if "base64" not in encoding:
        return content
    try:
        return binascii.a2b_base64(content.translate(None, b"\r\n"), strict_mode=True)
    except binascii.Error:
        lines = content.strip().splitlines()
    # Gateways decode a body and leave its header as it was.
    first = lines[0] if lines and len(lines[0]) > 7 else b"?"
    if not _looks_encoded(first) and not _looks_encoded(b"".join(lines[:4])):
        return content
    # Line by line, so that a lost character spoils one line and a list's footer stays text.
    return b"".join(_salvage(line) if _looks_encoded(line) else b"\n%s\n" % line for line in lines)


def _looks_encoded(line: bytes) -> bool:
    """Prose has spaces or 8-bit letters; damaged base64 has only the odd stray character."""
    line = line.strip().rstrip(b"=")
    strays = line.translate(None, _BASE64)
    gaps = strays.count(b" ") + len(strays.translate(None, _ASCII))
    return 4 * len(strays) <= len(line) and 20 * gaps <= len(line)


def _salvage(line: bytes) -> bytes:
    letters = line.translate(None, _NOT_BASE64)
    return binascii.a2b_base64((letters[:-1] if len(letters) % 4 == 1 else letters) + b"==")
