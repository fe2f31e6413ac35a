"""Find header fields in raw bytes, and write our verdict among them without re-serialising."""

import re

BOM = b"\xef\xbb\xbf"
_FOLD = (b" ", b"\t")
_BLANK_LINE = re.compile(rb"\n\r?\n")


def stamp(raw: bytes, name: bytes, value: bytes) -> bytes:
    """The message with one `name: value` field, and without the copies that it came with."""
    newline = _line_ending(raw)
    raw = unstamped(raw, name)
    at = _insertion_point(raw)
    return b"".join((raw[:at], name, b": ", value, newline, raw[at:]))


def header_end(raw: bytes) -> int:
    """The offset of the blank line that ends the header, or the length if there is none."""
    if raw.startswith((b"\n", b"\r\n")):
        return 0
    blank_line = _BLANK_LINE.search(raw)
    return blank_line.start() + 1 if blank_line else len(raw)


def field_value(header: bytes, name: bytes) -> bytes | None:
    """The unfolded value of the first field of that name in a header block."""
    for start, end in _field_spans(header, name):
        return b" ".join(header[start:end].partition(b":")[2].split())
    return None


def _field_spans(header: bytes, name: bytes) -> list[tuple[int, int]]:
    """Where each field of that name starts and ends, folded lines included."""
    # A byte order mark at the start of a line counts as part of the field on that line.
    lines = (b"\n" + header.lower()).replace(b"\n" + BOM, b"\n\n\n\n")
    wanted = b"\n" + name.lower()
    spans = []
    at = lines.find(wanted)
    while at >= 0:
        end = _field_end(header, at)
        if header[at + len(name) : end].lstrip(b" \t").startswith(b":"):
            spans.append((header.rfind(b"\n", 0, at) + 1, end))
        at = lines.find(wanted, at + 1)
    return spans


def _field_end(raw: bytes, start: int) -> int:
    end = raw.find(b"\n", start) + 1
    while end and raw.startswith(_FOLD, end):
        end = raw.find(b"\n", end) + 1
    return end or len(raw)


def _line_ending(raw: bytes) -> bytes:
    """That of the first header line: a delivery agent writes its From line with LF regardless."""
    end = raw.find(b"\n")
    if raw.startswith((b"From ", BOM + b"From ")):
        end = max(end, raw.find(b"\n", end + 1))
    return b"\r\n" if end > 0 and raw[end - 1 : end] == b"\r" else b"\n"


def unstamped(raw: bytes, name: bytes) -> bytes:
    """The message without any field of that name."""
    kept, position = [], 0
    for start, end in _field_spans(_widest_header(raw, _line_ending(raw)), name):
        kept.append(raw[position:start])
        position = end
    return b"".join([*kept, raw[position:]])


def _widest_header(raw: bytes, newline: bytes) -> bytes:
    """The part in which a forged field would be believed, at the same offsets as in `raw`."""
    end = header_end(raw)
    if newline == b"\n" and raw.startswith(b"\r\n", end):
        # procmail reads on past a line that holds only CR. With no LF body after it, though,
        # this is CRLF mail under a few LF fields, and what follows is its body.
        later = raw.find(b"\n\n", end) + 1
        if later and raw[later:].strip():
            end = later
    header = raw[:end]
    text = header.rstrip(b"\r\n")
    if b"\r" in text and b"\n" not in text:
        # Lines end in CR alone; taken for one field, the whole message would be removed.
        header = text.replace(b"\r", b"\n")
        return header[: header_end(header)]
    return header


def _insertion_point(raw: bytes) -> int:
    """The top, unless the first line must stay first or would become a fold of our field."""
    if not raw.startswith((b"From ", BOM, *_FOLD)) or raw.startswith((BOM + b"\n", BOM + b"\r\n")):
        return 0
    return raw.rfind(b"\n", 0, _field_end(raw, 0)) + 1
