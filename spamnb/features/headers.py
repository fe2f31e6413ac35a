"""Tokens from the header.

Only the fields named here are read. They are the sender's and the relays', so no filter's verdict
and no mail program's bookkeeping can become a feature, whatever it is called.
"""

from functools import lru_cache
from itertools import pairwise

from spamnb.features.words import prefixed, shapes, split_words
from spamnb.mail.authentication import results
from spamnb.mail.message import Message
from spamnb.mail.relays import read_relay

_WORDED = (
    {"from", "reply-to", "sender", "to", "organization", "content-language"}
    | {"x-mailer", "user-agent", "x-mimeole", "mime-version", "auto-submitted"}
    | {"list-id", "precedence"}
    | {"x-priority", "x-msmail-priority", "importance"}
)
_IDENTIFIERS = {"message-id", "in-reply-to"}
_ORDERED = (
    _WORDED
    | _IDENTIFIERS
    | {"subject", "date", "content-type", "references", "dkim-signature", "domainkey-signature"}
    | {"cc", "feedback-id", "list-unsubscribe"}
    | {"list-post", "list-unsubscribe-post", "errors-to", "thread-index"}
)
_MAX_FIELD = 160
_MAX_HOPS = 8
_MAX_HOP_CHARACTERS = 400
_MAX_INSIDE_HOPS = 50


def hops(message: Message) -> list[str]:
    """Received lines, newest first, without the last steps inside, which may follow the filter."""
    lines = message.headers.get("received", ())
    for skipped, line in enumerate(lines[:_MAX_INSIDE_HOPS]):
        relay = read_relay(line)
        if relay.is_outside:
            # Of the last relay, only what a milter is told. Queue ids and dates never come again.
            return [relay.source[-_MAX_HOP_CHARACTERS:]] + [
                line[:_MAX_HOP_CHARACTERS].partition(";")[0].partition(" id ")[0]
                for line in lines[skipped + 1 : skipped + 3 * _MAX_HOPS]
            ]
    return []


def header_tokens(message: Message, route: list[str]) -> list[bytes]:
    headers = message.headers
    names = tuple(filter(_ORDERED.__contains__, headers))
    tokens = _subject_tokens(message.subject) + _order_tokens(names)
    for name in names:
        if name in _WORDED:
            tokens += _field_tokens(name, headers[name][0][:_MAX_FIELD])
        elif name in _IDENTIFIERS:
            tokens += _field_tokens(name, headers[name][0].partition("@")[2][:_MAX_FIELD])
    tokens += _route_tokens(tuple(route[:_MAX_HOPS]))
    tokens += _form_tokens(message)
    if "authentication-results" in headers or "received-spf" in headers:
        tokens += _authentication_tokens(message)
    return tokens


def _subject_tokens(title: str) -> list[bytes]:
    words = split_words(title)[:60]
    pairs = [left + b"+" + right for left, right in pairwise(words)]
    return prefixed(b"subject:", words + pairs) + prefixed(
        b"subject-shape:", shapes(title).split()[:30]
    )


@lru_cache(maxsize=2048)
def _order_tokens(names: tuple[str, ...]) -> list[bytes]:
    return [f"order:{left}>{right}".encode() for left, right in pairwise(names)]


@lru_cache(maxsize=4096)
def _field_tokens(name: str, value: str) -> list[bytes]:
    return prefixed(name.encode() + b":", split_words(value))


@lru_cache(maxsize=1024)
def _route_tokens(route: tuple[str, ...]) -> list[bytes]:
    return prefixed(b"received:", dict.fromkeys(split_words(" ".join(route))))


def _form_tokens(message: Message) -> list[bytes]:
    """How the sending program writes what it generates, which marks the program."""
    tokens = []
    if date := message.header("date")[:60]:
        tokens.append(b"date-form:" + b"_".join(shapes(date).split()))
        tokens += _field_tokens("zone", "".join(date.split()[5:]))
    if identifier := message.header("message-id")[:100].partition("@")[0]:
        marks = shapes(identifier).translate(None, b"A0 ")
        tokens.append(b"message-id-form:%s%d" % (marks, len(identifier)))
    return tokens


def _authentication_tokens(message: Message) -> list[bytes]:
    return [b"auth:" + result.encode() for result in results(message.fields)]
