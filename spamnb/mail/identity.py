"""What makes two copies of a message the same message."""

import re
from collections.abc import Iterator

from xxhash import xxh3_128_digest

from spamnb.mail.stamp import BOM
from spamnb.mail.subject import without_tags

_Field = tuple[bytes, bytes]

# Stores and filters add fields of any name, so only a fixed few of the author's count.
# Lines that are no field at all count too: they are a body that lacks its blank line.
_AUTHORS_LINES = re.compile(
    rb"""
    \n (?![ \t])
    (?: ((?i: from | to | cc | subject | date | message-id )) [ \t]*+ :  # "Subject:"
      | (?! [!-9;-~]++ [ \t]*+ : )                                      # or no field's name
    )
    ( .*+ (?: \n [ \t] .*+ )*+ )                                        # " Hello", with its folds
    """,
    re.VERBOSE,
)
_QUOTED_FROM = re.compile(rb"\n>++From ")
_ENVELOPE = re.compile(rb">*From (?![ \t]*:).*")


def digest(raw: bytes) -> bytes:
    """16 bytes that do not depend on the store or on what was added after delivery."""
    return digests(raw)[0]


def digests(raw: bytes) -> list[bytes]:
    """The digest and, if a filter tagged the Subject, the one that format 1 knew the copy by."""
    header, _, body = _normalised(raw).partition(b"\n\n")
    fields = [(name.lower(), value) for name, value in _AUTHORS_LINES.findall(header)]
    as_written = list(_as_written(fields))
    versions = [fields] if as_written == fields else [as_written, fields]
    return [_hashed(version, body) for version in versions]


def _as_written(fields: list[_Field]) -> Iterator[_Field]:
    for name, value in fields:
        if name != b"subject" or (bare := without_tags(value)) == value:
            yield name, value
        elif bare.strip():  # a filter adds the field if there was none
            yield name, bare


def _hashed(fields: list[_Field], body: bytes) -> bytes:
    lines = b"\0".join(sorted(map(b":".join, fields))).translate(None, b" \t\n")
    return xxh3_128_digest(b"\n".join((lines, body)))


def _normalised(raw: bytes) -> bytes:
    """The message in LF lines, each with its line ending in front."""
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = raw.decode("utf-16", "replace").encode()
    if b"\r" in raw:
        raw = raw.replace(b"\r", b"" if b"\n" in raw else b"\n")
    raw = raw.removeprefix(BOM).strip(b"\n")
    if envelope := _ENVELOPE.match(raw):
        raw = raw[envelope.end() + 1 :]
    return b"\n" + _QUOTED_FROM.sub(b"\nFrom ", raw)
