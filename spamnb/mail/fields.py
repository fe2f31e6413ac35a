"""A header's bytes as fields, and the encoded words in their values."""

import binascii
import re

from spamnb.mail.charset import is_utf8, to_text
from spamnb.mail.transfer import from_base64

Field = tuple[str, str]
"""A lower-case name and its unfolded value."""

_FOLD = re.compile(r"\n[ \t]++")
# =?utf-8?Q?caf=C3=A9?=, with the space before another such word, which is not shown.
_ENCODED_WORD = r"=\?([\w.:-]++)(?:\*[\w-]*+)?\?([BbQq])\?([^?]*+)\?=(?:\s++(?==\?))?"
_MAX_ENCODED_WORDS = 300
_MAX_LOST_FOLDS = 10
_OTHER_CHARSET = rb"(?i)charset\s{0,9}=\s{0,9}[\"']?(?!utf)([\w-]{1,40})"
_MAX_MENDED_LINES = 10_000
_CHARSET_SEARCH_BYTES = 64 * 1024


def split_fields(header: str) -> tuple[list[Field], list[str]]:
    """The fields, and the lines that are no field."""
    fields: list[Field] = []
    strays, lost_folds = [], 0
    for line in _FOLD.sub(" ", header).split("\n"):
        name, colon, value = line.partition(":")
        if colon and " " not in (name := name.rstrip()):
            fields.append((name.lower(), value.strip()))
        elif fields and fields[-1][1].endswith(";") and lost_folds < _MAX_LOST_FOLDS:
            name, value = fields.pop()  # a parameter whose indent was lost
            fields.append((name, f"{value} {line}"))
            lost_folds += 1
        elif line:
            strays.append(line)
    return fields, strays


def header_text(header: bytes, message: bytes) -> str:
    """Raw 8-bit header text is UTF-8 by the standard, or else in the charset of the body."""
    if b"\x1b" not in header and is_utf8(header):
        return header.decode()
    if header.count(b"\n") > _MAX_MENDED_LINES:
        return header.decode(errors="replace")
    lines = header.split(b"\n")
    odd = [number for number, line in enumerate(lines) if b"\x1b" in line or not is_utf8(line)]
    declared = re.search(_OTHER_CHARSET, message[:_CHARSET_SEARCH_BYTES])
    together = b"".join(lines[number] + b"\n" for number in odd)
    text = to_text(together, declared[1].decode().lower() if declared else "")
    for number, line in zip(odd, text.encode(errors="replace").split(b"\n"), strict=False):
        lines[number] = line
    return b"\n".join(lines).decode(errors="replace")


def decode_words(value: str) -> str:
    """With its encoded words (RFC 2047) decoded, even those that touch other text."""
    if "=?" not in value:
        return value
    start, *rest = re.split(_ENCODED_WORD, value, maxsplit=_MAX_ENCODED_WORDS)
    shown, pending = [start], b""
    for at in range(0, len(rest), 4):
        charset, letter, text, after = rest[at : at + 4]
        data = text.encode(errors="replace")
        pending += from_base64(data) if letter in "Bb" else binascii.a2b_qp(data, header=True)
        # A letter's bytes may lie in two words, so neighbours in one charset are decoded together.
        next_charset = rest[at + 4].lower() if at + 4 < len(rest) else ""
        if after or next_charset != charset.lower() or pending.endswith(b"\x1b(B"):
            shown += to_text(pending, charset.lower()), after
            pending = b""
    return "".join(shown)
