"""What makes two copies of a message the same message."""

import re

from xxhash import xxh3_128_digest

from spamnb.mail.stamp import BOM

# Stores and filters add fields of any name, so only a fixed few of the author's count.
# Lines that are no field at all count too: they are a body that lacks its blank line.
_AUTHORS_LINES = re.compile(
    rb"\n(?![ \t])(?:((?i:from|to|cc|subject|date|message-id))[ \t]*+:|(?![!-9;-~]++[ \t]*+:))"
    rb"(.*+(?:\n[ \t].*+)*+)"
)
_QUOTED_FROM = re.compile(rb"\n>++From ")
_ENVELOPE = re.compile(rb">*From (?![ \t]*:).*")


def digest(raw: bytes) -> bytes:
    """16 bytes that do not depend on the store or on what was added after delivery."""
    header, _, body = _normalised(raw).partition(b"\n\n")
    lines = sorted([name.lower() + b":" + value for name, value in _AUTHORS_LINES.findall(header)])
    fields = b"\0".join(lines).translate(None, b" \t\n")
    return xxh3_128_digest(b"\n".join((fields, body)))


def _normalised(raw: bytes) -> bytes:
    """The message in LF lines, each with its line ending in front."""
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = raw.decode("utf-16", "replace").encode()
    if b"\r" in raw:
        raw = raw.replace(b"\r", b"" if b"\n" in raw else b"\n")
    raw = raw.removeprefix(BOM).strip(b"\n")
    if envelope := _ENVELOPE.match(raw):
        raw = raw[envelope.end() + 1 :]
    if b">F" in raw:  # a shorter needle is much quicker to seek
        raw = _QUOTED_FROM.sub(b"\nFrom ", raw)
    return b"\n" + raw
