"""A message's MIME tree, from bytes that are first mended where the parser would lose text."""

import codecs
import re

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
_TOO_DEEP = f"its parts are nested more than {MAX_NESTING} deep"


def parse_tree(raw: bytes) -> PyLazyMimePart:
    """Raises UnreadableMailError for what is not mail or is past a limit."""
    if len(raw) > MAX_MESSAGE_BYTES:
        raise UnreadableMailError(f"it is larger than {MAX_MESSAGE_BYTES >> 20} MiB")
    mended = _mend(raw)
    root = _parse(mended)
    if unopened := _check_parts(root):
        root = _parse(_mend_boundary(mended, unopened[0], is_root=unopened[0] is root))
        _check_parts(root)
    return root


def header(part: PyLazyMimePart, name: str) -> str:
    """The first value of a header, by its lower-case name."""
    for found, values in part.headers.items():
        if found.lower() == name:
            return values[0]
    return ""


def forwarded_message(part: PyLazyMimePart) -> bytes | None:
    """The message that this part holds, if it holds one."""
    if part.content_type not in (
        "message/rfc822",
        "message/global",
    ) and not part.filename.lower().endswith(".eml"):
        return None
    content = (b"\n" + (part.content or b"")).replace(_RENAMED, b"\n")[1:]
    return decode_transfer(content, header(part, TRANSFER_HEADER).lower()).strip(b"\n") or None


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
        raise UnreadableMailError(f"its header is longer than {MAX_HEADER_BYTES >> 20} MiB")
    if (
        body.count(b"\n--") > MAX_PARTS
        and len(re.findall(rb"\n--.*\n(?:\n|[Cc]ontent-)", body)) > 10 * MAX_PARTS
    ):
        raise UnreadableMailError(f"it has more than {MAX_PARTS} parts")
    head = _STRAY_HEADER_LINE.sub(b"\n ", head)
    if not head.isascii() or b"\x1b" in head:
        head = _header_as_utf8(head, raw)
    return _TRANSFER.sub(_RENAMED, b"".join((b"\n", head, gap, body)))[1:]


def _header_as_utf8(head: bytes, raw: bytes) -> bytes:
    """Raw 8-bit header text is UTF-8 by the standard, or else in the charset of the body."""
    if b"\x1b" not in head and head.decode(errors="ignore").encode() == head:
        return head
    declared = re.search(rb"(?i)charset\s*=\s*[\"']?(?!utf-?16)([\w-]+)", raw[:MAX_HEADER_BYTES])
    return to_text(head, declared[1].decode().lower() if declared else "").encode()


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
            raise UnreadableMailError(f"it has more than {MAX_PARTS} parts")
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
