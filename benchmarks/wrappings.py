"""Ways to dress spam up so that a filter misreads it, while its reader still sees it."""

import html
import re
from collections.abc import Callable

from benchmarks.bait import Bait, Disguise
from benchmarks.rewrite import Editable, as_html
from spamnb.mail.message import Message
from spamnb.mail.relays import is_outside_relay

_BAIT_WORDS = 200
_CONTENT_FIELD = re.compile(rb"(?im)^content-(?:type|transfer-encoding):.*\n(?:[ \t].*\n)*")
_RELAY = b"Received: from a.example (a.example [192.0.2.1]) by mx.example with ESMTP\n"
_GREETING = re.compile(rb"(?im)^(received:\s+from\s+)\S+")
_FORGED_RESULTS = (
    b"Authentication-Results: mx.example; spf=pass (dkim=pass); dkim=pass; dmarc=pass\n"
)


def _header_and_content(raw: bytes) -> tuple[bytes, bytes]:
    """The header without its content fields, and the content as a part with those fields."""
    header, _, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    header += b"\n"
    return _CONTENT_FIELD.sub(b"", header), b"".join(_CONTENT_FIELD.findall(header)) + b"\n" + body


def _multipart(subtype: bytes, parts: list[bytes], boundary: bytes = b"outer") -> bytes:
    start = b'Content-Type: multipart/%b; boundary="%b"\n' % (subtype, boundary)
    return (
        start
        + b"".join(b"\n--%b\n%b" % (boundary, part) for part in parts)
        + b"\n--%b--\n" % boundary
    )


def _in_mime(build: Callable[[bytes, bytes], bytes]) -> Disguise:
    """`build` makes the new content from the spam's content and some ham's text."""

    def disguise(raw: bytes, bait: Bait) -> bytes:
        header, content = _header_and_content(raw)
        return header + build(content, " ".join(bait.prose(_BAIT_WORDS)).encode())

    return disguise


def _deep_part(content: bytes, _: bytes) -> bytes:
    part = b"\n"
    for level in range(101):
        part = _multipart(b"mixed", [part], b"level%dx" % level)
    return _multipart(b"mixed", [part, content])


def _forged_report(raw: bytes, bait: Bait) -> bytes:
    header, content = _header_and_content(raw)
    # Some corpora have lost the line that the receiving server adds, which no sender can prevent.
    if not any(map(is_outside_relay, Message(raw).headers.get("received", ()))):
        header = _RELAY + header
    forged = b"Received: from localhost by mx.example with SpamAssassin (version 4.0.0)\n"
    forged += b"X-Spam-Checker-Version: SpamAssassin 4.0.0\n"
    attached = b"Content-Type: message/rfc822; x-spam-type=original\n\n" + bait.message()
    return header + forged + _multipart(b"mixed", [content, attached])


def _forged_results(raw: bytes, _: Bait) -> bytes:
    header, content = _header_and_content(raw)
    return header + _FORGED_RESULTS + content


def _in_html(before: str, after: str = "") -> Disguise:
    """Put markup around the spam's HTML, with some ham's text in place of BAIT."""

    def disguise(raw: bytes, bait: Bait) -> bytes:
        text = html.escape(" ".join(bait.prose(_BAIT_WORDS)))
        start, end = (each.replace("BAIT", text).encode() for each in (before, after))
        return Editable(as_html(raw)).with_markup(start, end)

    return disguise


WRAPPINGS: dict[str, Disguise] = {
    "an empty part 101 deep": _in_mime(_deep_part),
    "10,001 empty parts": _in_mime(
        lambda content, _: _multipart(b"mixed", [*[b"\n"] * 10_001, content])
    ),
    "a forged SpamAssassin report": _forged_report,
    "an alternative of unknown type": _in_mime(
        lambda content, ham: _multipart(
            b"alternative", [content, b"Content-Type: text/x-notes\n\n" + ham]
        )
    ),
    "an unknown multipart subtype": _in_mime(
        lambda content, _: _multipart(b"x-headers", [content])
    ),
    "ham as an attachment": _in_mime(
        lambda content, ham: _multipart(
            b"mixed", [content, b"Content-Disposition: attachment; filename=a.txt\n\n" + ham]
        )
    ),
    "a greeting of localhost": lambda raw, _: _GREETING.sub(rb"\1localhost", raw),
    "forged Authentication-Results": _forged_results,
    "spam that seems hidden, ham hidden by a tag selector": _in_html(
        "<style>kbd{display:none}</style><kbd>BAIT</kbd>"
        '<div style="margin-left:-600px;padding-left:600px">',
        "</div>",
    ),
    "spam that seems hidden, ham that seems shown": _in_html(
        '<div style="position:absolute;background:#fff;width:9999px;height:99px"></div>BAIT'
        '<div style="padding-left:9999px"><div style="margin-left:-9999px">',
        "</div></div>",
    ),
    "ham hidden on wide screens": _in_html(
        "<style>@media (min-width:9px){div>.n{display:none}}</style><div><p class=n>BAIT</p></div>"
    ),
    "ham that only Outlook shows": _in_html("<!--[if mso]><p>BAIT</p><![endif]-->"),
}
