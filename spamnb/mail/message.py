"""A message as its reader sees it: headers, text, links and attachments."""

import re

from fast_mail_parser import PyLazyMimePart

from spamnb.mail.charset import to_text
from spamnb.mail.mime import TRANSFER_HEADER, forwarded_message, header, parse_tree
from spamnb.mail.transfer import decode_transfer

# Work on a message is bounded by these, whatever its size.
_MAX_PART_BYTES = 4 * 1024 * 1024
_MAX_TEXT_PARTS, _BYTES_A_PART = 30, 200_000
_MAX_FORWARDS = 5
_MAX_LISTED_PARTS = 50

_CHARSET = re.compile(r"charset\s*=[\s\"']*([^\s\"';]+)")


class Message:
    """The decoded content of one message. Raises UnreadableMailError past a limit."""

    def __init__(self, raw: bytes) -> None:
        root = _without_report(parse_tree(raw))
        self.headers = _headers(root)
        """Values by lower-case name, in the order that the names first appear."""
        self.texts: list[str] = []
        """What the reader sees, a string a part."""
        self.unshown: list[str] = []
        """Plain alternatives to the HTML that is shown."""
        self.links: list[str] = []
        self.images: list[str] = []
        self.markup: list[str] = []
        """The kinds of HTML element in use."""
        self.parts: list[str] = []
        """Content types, in order."""
        self.charsets: list[str] = []
        self.filenames: list[str] = []
        self.size = 0
        """Bytes in the parts that were read, before decoding."""
        self.disguises: set[str] = set()
        self._text_parts_left, self._forwards_left = _MAX_TEXT_PARTS, _MAX_FORWARDS
        self._read(root, self.headers)

    def header(self, name: str) -> str:
        return self.headers.get(name, ("",))[0]

    def _read(self, part: PyLazyMimePart, headers: dict[str, list[str]] | None = None) -> None:
        kind = part.content_type
        if len(self.parts) < _MAX_LISTED_PARTS:
            self.parts.append(kind)
            self.size += 0 if part.children else part.encoded_size or 0
            if part.filename:
                self.filenames.append(part.filename)
        if self._text_parts_left <= 0:
            return
        if kind == "multipart/alternative":
            self._read_alternatives(part.children)
        elif self._forwards_left and (forwarded := forwarded_message(part)):
            self._read_forwarded(forwarded)
        elif part.children:
            for child in part.children:
                self._read(child)
        elif kind.startswith(("text", "message/")) or "/" not in kind:
            text = self._decode(part, headers or _headers(part), _MAX_PART_BYTES)
            # Empty parts are free, and a large one counts as several.
            self._text_parts_left -= (len(text) > 20) + len(text) // _BYTES_A_PART
            if kind.startswith("text/html") or text[:200].lstrip()[:5].lower() in (
                "<html",
                "<!doc",
            ):
                self._read_html(text)
            elif text and not text.isspace():
                self.texts.append(text)

    def _read_alternatives(self, parts: list[PyLazyMimePart]) -> None:
        """Readers show the richest alternative, so a plain decoy beside it says nothing."""
        plain = [part for part in parts if part.content_type == "text/plain"]
        shown = len(self.texts) + len(self.images)
        rich = [part for part in parts if part.content_type.startswith(("text/html", "multipart/"))]
        for part in rich[-1:]:
            self._read(part)
        if len(self.texts) + len(self.images) > shown:
            self.unshown += [self._decode(part, _headers(part), 2048) for part in plain[:1]]
        else:
            for part in plain or [part for part in parts if part not in rich]:
                self._read(part)

    def _read_forwarded(self, raw: bytes) -> None:
        self._forwards_left -= 1
        inner = parse_tree(raw)
        headers = _headers(inner)
        self.texts += headers.get("subject", [])[:1]
        self._read(inner, headers)

    def _read_html(self, source: str) -> None:
        from spamnb.mail.html import read_page  # the parser is slow to import

        page = read_page(source)
        if page.text:
            self.texts.append(page.text)
        self.links += page.links
        self.images += page.images
        self.markup += page.markup
        self.disguises |= page.disguises

    def _decode(self, part: PyLazyMimePart, headers: dict[str, list[str]], limit: int) -> str:
        declared = _CHARSET.search(headers.get("content-type", [""])[0].lower())
        charset = declared[1] if declared else ""
        if charset and charset not in self.charsets:
            self.charsets.append(charset)
        content = part.content or b""
        if len(content) > limit:
            content = content[: content.rfind(b"\n", limit // 2, limit) + 1 or limit]
        encoding = headers.get(TRANSFER_HEADER, [""])[0].lower()
        return to_text(decode_transfer(content, encoding), charset)


def _without_report(root: PyLazyMimePart) -> PyLazyMimePart:
    """SpamAssassin can wrap spam in a report of its verdict; the message is the attachment."""
    for part in root.children[1:2]:
        is_original = part.children and "x-spam-type=original" in header(part, "content-type")
        if is_original and header(root, "x-spam-checker-version"):
            return part.children[0]
    return root


def _headers(part: PyLazyMimePart) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = {}
    for name, values in part.headers.items():
        headers.setdefault(name.lower().rstrip(), []).extend(values)
    return headers
