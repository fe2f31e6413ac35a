"""The spamd protocol's requests and replies, as bytes."""

import os
import re
import zlib
from typing import NamedTuple

from spamnb.server.headers import rounded

PONG = b"SPAMD/1.5 0 PONG\r\n"
OK = b"SPAMD/1.1 0 EX_OK\r\n"
END_OF_HEAD = re.compile(rb"\n\r?\n")

_FIRST_LINE = re.compile(
    rb"(PROCESS|HEADERS|CHECK|SYMBOLS|REPORT|REPORT_IFSPAM|TELL|PING|SKIP) SPAMC/(\d\.\d)\r?"
)


class Refusal(Exception):
    """A request that gets an error for its reply. The text never quotes the request."""

    def __init__(self, code: int, text: str) -> None:
        super().__init__(text)
        # No blank line follows, or spamc would report a refused TELL as already learned.
        self.reply = f"SPAMD/1.0 {code} {text}\r\n".encode()


class Request(NamedTuple):
    verb: str
    version: bytes
    headers: dict[bytes, bytes]
    """By their names in lower case."""
    length: int | None
    """None if the message runs to the end of the stream."""

    @property
    def user(self) -> str:
        return os.fsdecode(self.headers.get(b"user", b""))


def parse_head(head: bytes) -> Request:
    first, *lines = head.split(b"\n")
    if not (match := _FIRST_LINE.fullmatch(first)):
        raise Refusal(os.EX_PROTOCOL, "not a spamd request")
    headers = {}
    for line in lines:
        name, colon, value = line.partition(b":")
        if not colon or name.lower() in headers:
            raise Refusal(os.EX_PROTOCOL, "a header is malformed or repeated")
        headers[name.lower()] = value.strip()
    length = headers.get(b"content-length")
    if length is not None and not (length.isdigit() and len(length) < 20):
        raise Refusal(os.EX_PROTOCOL, "Content-length is not a number")
    return Request(match[1].decode(), match[2], headers, None if length is None else int(length))


def check_size(size: int, max_size: int) -> None:
    if size > max_size:
        raise Refusal(os.EX_DATAERR, f"the message is over {max_size} bytes")


def decompressed(request: Request, body: bytes, max_size: int) -> bytes:
    if b"compress" not in request.headers:
        return body
    stream = zlib.decompressobj()
    try:
        raw = stream.decompress(body, max_size + 1)
        check_size(len(raw), max_size)
        if stream.eof:
            return raw
    except zlib.error:
        pass
    raise Refusal(os.EX_PROTOCOL, "the message is not whole zlib data")


def spam_header(is_spam: bool, log_odds: float, threshold: float) -> bytes:
    return b"Spam: %r ; %.1f / %.1f\r\n" % (is_spam, *rounded(is_spam, log_odds, threshold))


def scored_reply(request: Request, spam: bytes, body: bytes | None) -> bytes:
    # Exim, which speaks 1.2, expects Spam directly after the status line.
    if body is None or request.version < b"1.3":
        return b"".join((OK, spam, b"\r\n", body or b""))
    return b"".join((OK, b"Content-length: %d\r\n" % len(body), spam, b"\r\n", body))
