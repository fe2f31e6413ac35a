"""Add words to a message's decoded text, keeping its MIME valid."""

import base64
import binascii
import email
import html
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from email.message import Message
from typing import Literal, NamedTuple

Place = Literal["appended", "prepended", "hidden"]


class TextPart(NamedTuple):
    start: int
    end: int
    transfer_encoding: str
    is_html: bool
    text: bytes


class Editable:
    """A message parsed once for many edits. Bytes outside its text parts never change."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self.parts = list(_locate_text(raw))

    def with_words(self, words: Sequence[str], place: Place) -> bytes:
        """The ASCII `words` go in every text part, or when hidden in every HTML part."""
        lines = textwrap.wrap(" ".join(words), 72, break_long_words=False, break_on_hyphens=False)
        block = "\n".join(lines).encode("ascii")
        return self._edited(
            lambda part: _insert(part, block, place) if part.is_html or place != "hidden" else None
        )

    def with_markup(self, before: bytes, after: bytes) -> bytes:
        """These go around every HTML part."""
        return self._edited(lambda part: before + part.text + after if part.is_html else None)

    def _edited(self, new_text: Callable[[TextPart], bytes | None]) -> bytes:
        pieces, done = [], 0
        for part in self.parts:
            if (text := new_text(part)) is not None:
                pieces += [self.raw[done : part.start], _encode(text, part.transfer_encoding)]
                done = part.end
        return b"".join([*pieces, self.raw[done:]])


def as_html(raw: bytes) -> bytes:
    """The message itself if it has HTML, else the same with its plain text turned into HTML."""
    message = email.message_from_bytes(raw)
    parts = list(_text_parts(message))
    if any(part.get_content_subtype() == "html" for part in parts):
        return raw
    for part in parts:
        text = html.escape(_payload(part).decode("latin-1"), quote=False).encode("latin-1")
        part.set_type("text/html")
        del part["Content-Transfer-Encoding"]
        part["Content-Transfer-Encoding"] = "quoted-printable"
        part.set_payload(binascii.b2a_qp(b"<html><body>\n%b</body></html>\n" % text).decode())
    return message.as_bytes(policy=message.policy.clone(max_line_length=0))


def _text_parts(message: Message) -> Iterator[Message]:
    for part in message.walk():
        if part.get_content_type() in ("text/plain", "text/html"):
            yield part


def _payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    return payload


def _locate_text(raw: bytes) -> Iterator[TextPart]:
    end = 0
    for part in _text_parts(email.message_from_bytes(raw)):
        text = _payload(part)
        encoding = str(part.get("Content-Transfer-Encoding", "")).lower()
        # Without this header the payload is the bytes as they stand in the message.
        del part["Content-Transfer-Encoding"]
        encoded = _payload(part)
        for blank_line in (b"\n\n", b"\n\r\n"):
            if encoded and (found := raw.find(blank_line + encoded, end)) >= 0:
                start = found + len(blank_line)
                end = start + len(encoded)
                yield TextPart(start, end, encoding, part.get_content_subtype() == "html", text)
                break


def _insert(part: TextPart, block: bytes, place: Place) -> bytes:
    text = part.text
    at = len(text) if place == "appended" else 0
    if part.is_html:
        style = b' style="display:none"' if place == "hidden" else b""
        block = b"<div%b>%b</div>" % (style, block)
        edge = rb"(?i)(?=</body)" if place == "appended" else rb"(?i)<body[^>]*>"
        if tag := re.search(edge, text):
            at = tag.end()
    block = b"\n%b\n" % block
    return text[:at] + (block.replace(b"\n", b"\r\n") if b"\r\n" in text else block) + text[at:]


def _encode(text: bytes, transfer_encoding: str) -> bytes:
    if transfer_encoding == "base64":
        return base64.encodebytes(text)
    return binascii.b2a_qp(text) if transfer_encoding == "quoted-printable" else text
