"""A message's MIME tree, from bytes that are first mended where the parser would lose text."""

import codecs
import re
from itertools import islice

from fast_mail_parser import MimeStructureError, ParseError, PyLazyMimePart, parse_email_tree

from spamnb.errors import UnreadableMailError
from spamnb.mail.charset import to_text
from spamnb.mail.limits import MAX_HEADER_BYTES, MAX_MESSAGE_BYTES, MAX_NESTING, MAX_PARTS
from spamnb.mail.transfer import decode_transfer

# The parser drops 8-bit bytes from quoted-printable and gives up on damaged base64. Under another
# header name it hands a part over undecoded, for `transfer` to read.
TRANSFER_HEADER = "x-kept-content-transfer-encoding"
_RENAMED = b"\nx-kept-"
_TRANSFER = re.compile(rb"\n(?=[Cc](?i:ontent-transfer-encoding))")
_STRAY_HEADER_LINE = re.compile(rb"\n(?![ \t]|[^\s:]+[ \t]*:)(?=.*\n[\w-]+:)")
# Likewise it copies a forwarded message once for each level that it lies under, unless renamed.
_UNOPENED = b"/x-kept-rfc822"
_FORWARD_TYPES = ("message/rfc822", "message/global", "message/x-kept-rfc822")
# Up to this size no message can cost the parser much, so most mail skips `_tame`.
_SMALL_BYTES = 64 * 1024
_MANY_ENCODED_WORDS = 500
# A line that looks like a boundary, and not like a rule or a patch, with the header under it.
_PART_HEADER = rb"\n--(?:-*+[^\s-]\S*+[ \t]*+(?=\n)|.*+(?=\n[\w-]++:))(?:\n(?!--).++){0,1000000}"
_TOO_MANY = f"it has more than {MAX_PARTS} parts"
_TOO_LONG = f"its header is longer than {MAX_HEADER_BYTES >> 20} MiB"
_TOO_DEEP = f"its parts are nested more than {MAX_NESTING} deep"


def parse_tree(raw: bytes) -> PyLazyMimePart:
    """Raises UnreadableMailError for what is not mail or is past a limit."""
    if len(raw) > MAX_MESSAGE_BYTES:
        raise UnreadableMailError(f"it is larger than {MAX_MESSAGE_BYTES >> 20} MiB")
    mended = _mend(raw)
    root = _parse(mended)
    if root.content_type.startswith(("multipart/", "message/")) and (
        unopened := _check_parts(root)
    ):
        root = _parse(_mend_boundary(mended, unopened[0], is_root=unopened[0] is root))
        _check_parts(root)
    return root


def header(part: PyLazyMimePart, name: str) -> str:
    """The first value of a header, by its lower-case name."""
    for found, values in part.headers.items():
        if found.lower() == name:
            return values[0]
    return ""


def encoded_content(part: PyLazyMimePart) -> bytes:
    """A part's bytes as they were sent, before any transfer decoding."""
    try:
        content = part.content or b""
    except ParseError:
        return b""
    if b"x-kept-" not in content:
        return content
    return (b"\n" + content).replace(_RENAMED, b"\n").replace(_UNOPENED, b"/rfc822")[1:]


def forwarded_message(part: PyLazyMimePart) -> bytes | None:
    """The message that this part holds, if it holds one."""
    if part.content_type not in _FORWARD_TYPES and not part.filename.lower().endswith(".eml"):
        return None
    encoding = header(part, TRANSFER_HEADER).lower()
    return decode_transfer(encoded_content(part), encoding).strip(b"\n") or None


def attached_messages(raw: bytes) -> list[bytes]:
    """The messages forwarded in this one, but not those that they forward in turn."""
    found, parts = [], [parse_tree(raw)]
    for part in parts:
        if inner := forwarded_message(part):
            found.append(inner)
        else:
            parts += part.children
    return found


def _mend(raw: bytes) -> bytes:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = re.sub(
            r"(?i)charset\s*=\s*\"?[\w-]+\"?", "charset=utf-8", to_text(raw, "utf-16")
        ).encode()
    raw = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\r" in raw:
        # Bare CRs end lines only in a file with no LF: elsewhere they may be half a UTF-16 letter.
        raw = raw.replace(b"\r\n" if b"\n" in raw else b"\r", b"\n")
    if raw.startswith((b"From ", b">From ")) and not raw[5:80].lstrip().startswith(b":"):
        raw = raw.partition(b"\n")[2].lstrip()
    head, gap, body = raw.rstrip(b"\n").partition(b"\n\n")
    if len(head) > MAX_HEADER_BYTES:
        raise UnreadableMailError(_TOO_LONG)
    head = _STRAY_HEADER_LINE.sub(b"\n ", head)
    if not head.isascii() or b"\x1b" in head:
        head = _header_as_utf8(head, raw)
    raw = _TRANSFER.sub(_RENAMED, b"".join((b"\n", head, gap, body)), count=2 * MAX_PARTS)[1:]
    return _tame(raw, head) if len(raw) > _SMALL_BYTES else raw


def _tame(raw: bytes, head: bytes) -> bytes:
    """Refuse or rewrite what would take the parser minutes or gigabytes."""
    if re.search(rb"(?i)multipart/|message/", head):
        found = islice(re.finditer(_PART_HEADER, raw), 2 * MAX_PARTS + 1)
        lengths = [part.end() - part.start() for part in found]
        if len(lengths) > 2 * MAX_PARTS:  # closing boundaries are among them
            raise UnreadableMailError(_TOO_MANY)
        if sum(lengths) > MAX_HEADER_BYTES:
            raise UnreadableMailError(_TOO_LONG)
        if len(raw) * MAX_NESTING > MAX_MESSAGE_BYTES:
            raw = re.sub(rb"/(?i:rfc822)(?![\w-])", _UNOPENED, raw, count=MAX_PARTS)
    if b"?" in raw and raw.count(b"=?") > _MANY_ENCODED_WORDS:
        # It seeks the end of each encoded word as far as the end of the line.
        raw = re.sub(rb"=\?(?=(.{0,1000}+))\1(?=.)", rb"\g<0>\n ", raw, count=MAX_PARTS)
    return raw


def _header_as_utf8(head: bytes, raw: bytes) -> bytes:
    """Raw 8-bit header text is UTF-8 by the standard, or else in the charset of the body."""
    lines = head.split(b"\n")
    odd = [
        number
        for number, line in enumerate(lines)
        if b"\x1b" in line or line.decode(errors="ignore").encode() != line
    ]
    if not odd:
        return head
    declared = re.search(rb"(?i)charset\s*=\s*[\"']?(?!utf)([\w-]+)", raw[:_SMALL_BYTES])
    together = b"\n".join(lines[number] for number in odd)
    text = to_text(together, declared[1].decode().lower() if declared else "")
    for number, line in zip(odd, text.encode(errors="replace").split(b"\n"), strict=False):
        lines[number] = line
    return b"\n".join(lines)


def _parse(raw: bytes) -> PyLazyMimePart:
    try:
        return parse_email_tree(raw, mode="lazy")
    except MimeStructureError:
        raise UnreadableMailError(_TOO_DEEP) from None
    except ParseError:
        pass
    # One part's broken header fails the whole tree. Its words still count, read as plain text.
    try:
        return parse_email_tree(re.sub(rb"(?i)multipart/|message/", b"text/", raw), mode="lazy")
    except ParseError:
        raise UnreadableMailError("its header cannot be read") from None


def _check_parts(root: PyLazyMimePart) -> list[PyLazyMimePart]:
    """Enforce the limits, and return the multiparts whose boundary never appears."""
    unopened: list[PyLazyMimePart] = []
    level, count = [root], 0
    for _ in range(MAX_NESTING + 1):
        count += len(level)
        if count > MAX_PARTS:
            raise UnreadableMailError(_TOO_MANY)
        unopened += [p for p in level if not p.children and p.content_type.startswith("multipart/")]
        level = [child for part in level for child in part.children]
        if not level:
            return unopened
    raise UnreadableMailError(_TOO_DEEP)


def _mend_boundary(raw: bytes, part: PyLazyMimePart, is_root: bool) -> bytes:
    """Declare the boundary that the body really uses, or else call the part text."""
    used = re.search(rb"\n--([!#-\[\]-~]+)[ \t]*\n(?i:content-)", raw) if is_root else None
    if used:
        return b'Content-Type: multipart/mixed; boundary="%s"\n%s' % (used[1], raw)
    declared = header(part, "content-type").encode().split()
    pattern = rb"\s*".join(map(re.escape, declared[:8]))
    return re.sub(pattern, lambda found: b"text/" + found[0], raw, count=1)
