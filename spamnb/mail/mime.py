"""Split a message into its tree of parts, in one pass and without copying their content.

The work is bounded by construction: each line that starts with "--" is looked up once among the
open boundaries, however deep the parts lie, and counters end the splitting when they run out.
"""

import codecs
import re

from spamnb.errors import UnreadableMailError
from spamnb.mail.charset import to_text
from spamnb.mail.fields import header_text
from spamnb.mail.limits import (
    MAX_HEADER_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_NESTING,
    MAX_PARTS,
    start_and_end,
)
from spamnb.mail.part import Part
from spamnb.mail.readers import FORWARD, reader_of

_MAX_DASHED_LINES = 300_000  # more than a megabyte can hold
_MANY_PARTS = 1000
_DASHES = re.compile(rb"\n(--.*+)")
_USED_BOUNDARY = rb"\n(--\S++)[ \t]*+\n(?i:content-)"
# The field that we stamp, at the top or under a first line that must stay first.
_OUR_FIELD = re.compile(rb"(?:.++\n(?:[ \t].*+\n){0,9})??(X-(?:Spamnb|Bogosity): .*+\n)")


class Splitter:
    """Splits one message and those forwarded in it, which share its limits."""

    def __init__(self) -> None:
        self.markers: set[str] = set()
        """The limits that were passed."""
        self._lines_left, self._parts_left = _MAX_DASHED_LINES, MAX_PARTS
        self._header_bytes_left = 2 * MAX_HEADER_BYTES
        self._delimiters = 0

    def split(self, raw: bytes) -> Part:
        """The root part. Raises UnreadableMailError for more than MAX_MESSAGE_BYTES."""
        if len(raw) > MAX_MESSAGE_BYTES:
            raise UnreadableMailError(f"it is larger than {MAX_MESSAGE_BYTES >> 20} MiB")
        raw = _as_sent(raw)
        blank = raw.find(b"\n\n")
        root = self._part(raw, 0, len(raw) if blank < 0 else blank, parent=None)
        if root.is_multipart:
            for part in [root, *self._add_parts(root, _delimiter_of(root))]:
                # Where the declared boundary never appears, take the one that does.
                if not part.children and (used := _used_delimiter(part)):
                    self._add_parts(part, used)
                    part.is_attached |= part is not root
        return root

    def _add_parts(self, top: Part, delimiter: bytes) -> list[Part]:
        """Find the parts under `top`, at any depth. Returns the multiparts among them."""
        raw, end = top.raw, top.end
        parents = {delimiter: top}  # by their delimiters, outermost first
        # Few mail programs show the parts that follow a closing delimiter or lie too deep.
        unshown: set[bytes] = set()
        multiparts = []
        last: Part | None = None
        at, blank = top.start - 1, -1
        while found := self._next_delimiter(raw, at, end, parents, last):
            delimiter, line_start, at = found
            if last:
                last.end, last = line_start, None
            while next(reversed(parents)) != delimiter:
                unshown.discard(parents.popitem()[0])
            if raw.startswith(b"--", line_start + 1 + len(delimiter)):
                unshown.add(delimiter)
                continue
            self._delimiters += 1
            if self._delimiters == _MANY_PARTS:
                self.markers.add("too-many-parts")
            if raw.startswith((b"\n" + delimiter + b"\n", b"\n\n" + delimiter + b"\n"), at):
                continue  # an empty part costs nothing
            if blank < at:
                blank = raw.find(b"\n\n", at, end)
                blank = end if blank < 0 else blank
            early = self._next_delimiter(raw, at, blank, parents)
            parent = parents[delimiter]
            last = self._part(raw, at + 1, early[1] if early else blank, parent)
            last.end = end
            last.is_attached |= delimiter in unshown
            parent.children.append(last)
            if last.is_multipart:
                multiparts.append(last)
                inner = _delimiter_of(last)
                if last.depth < MAX_NESTING:
                    parents.setdefault(inner, last)
                elif inner not in parents:  # its parts join its parent, so that they are still read
                    parents[inner] = parent
                    unshown.add(inner)
                    self.markers.add("deep-nesting")
        return multiparts

    def _next_delimiter(
        self, raw: bytes, at: int, end: int, parents: dict[bytes, Part], inside: Part | None = None
    ) -> tuple[bytes, int, int] | None:
        """The next one of an open multipart, with the offsets of the line breaks around it."""
        innermost = next(reversed(parents))
        # Some mail programs allow anything after a delimiter. In a text, all is read anyway.
        allows_more = inside is not None and not inside.content_type.startswith(("text", "mess"))
        for dashes in _DASHES.finditer(raw, at, end):
            if min(self._lines_left, self._parts_left, self._header_bytes_left) <= 0:
                self.markers.add("too-many-parts")
                break
            self._lines_left -= 1
            start, at = dashes.span()
            line = dashes[1].rstrip()
            if line in parents:
                return line, start, at
            if (line := line.removesuffix(b"--")) in parents:
                return line, start, at
            if allows_more and line.startswith(innermost):
                return innermost, start, at
        return None

    def _part(self, raw: bytes, start: int, header_end: int, parent: Part | None) -> Part:
        """The part whose header is at most `raw[start:header_end]`."""
        self._parts_left -= 1
        part = self._read_header(raw, start, header_end, parent)
        if part.is_multipart and (delimiter := _delimiter_of(part)).decode() in part.stray_lines:
            first = raw.find(b"\n%s\n" % delimiter, start, header_end + 1)
            if first >= 0:  # the blank line is missing
                part = self._read_header(raw, start, first, parent)
                part.start = first + 1
        part.depth = parent.depth + 1 if parent else 0
        return part

    def _read_header(self, raw: bytes, start: int, end: int, parent: Part | None) -> Part:
        header = raw[start:end]
        if len(header) > MAX_HEADER_BYTES:
            self.markers.add("long-header")
            header = start_and_end(header, MAX_HEADER_BYTES)
        self._header_bytes_left -= len(header)
        if parent is None:
            return Part(header_text(header, raw), raw, end + 2)
        is_digest = parent.content_type == "multipart/digest"
        default_type = "message/rfc822" if is_digest else ""
        return Part(header.decode(errors="replace"), raw, end + 2, default_type)


def attached_messages(raw: bytes) -> list[bytes]:
    """The messages forwarded in this one, but not those that they forward in turn."""
    found, parts = [], [Splitter().split(raw)]
    for part in parts:
        if reader_of(part) == FORWARD and (inner := part.data().strip(b"\n")):
            found.append(inner)
        parts += part.children
    return found


def _as_sent(raw: bytes) -> bytes:
    """In LF lines, and without what stamping and saving put around a message."""
    if stamped := _OUR_FIELD.match(raw):
        raw = raw[: stamped.start(1)] + raw[stamped.end(1) :]
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = re.sub(r"(?i)charset\s*+=\s*+\"?[\w-]+\"?", "charset=utf-8", to_text(raw, "utf-16"))
        raw = text.encode()
    raw = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\r" in raw:
        raw = _in_lf_lines(raw)
    if raw.startswith((b"From ", b">From ")) and not raw[5:80].lstrip().startswith(b":"):
        raw = raw.partition(b"\n")[2].lstrip()
    return raw.rstrip(b"\n")


def _in_lf_lines(raw: bytes) -> bytes:
    if not re.search(rb"\r(?!\n)", raw):  # as from any IMAP server; one byte is quickest to drop
        return raw.replace(b"\r", b"")
    # Bare CRs end lines only in a file with no LF: elsewhere they may be half a UTF-16 letter.
    return raw.replace(b"\r\n" if b"\n" in raw else b"\r", b"\n")


def _delimiter_of(multipart: Part) -> bytes:
    """With no boundary declared, one that no line can match."""
    boundary = multipart.parameters.get("boundary", "").rstrip()
    return b"--" + (boundary.encode(errors="replace") or b"\n")


def _used_delimiter(multipart: Part) -> bytes | None:
    used = re.compile(_USED_BOUNDARY).search(multipart.raw, multipart.start - 1, multipart.end)
    return used[1] if used else None
