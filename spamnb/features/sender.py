"""Tokens for the sender's domain, and for whether the message's other domains agree with it."""

from functools import cache, lru_cache

from spamnb.features.domains import registered_domain
from spamnb.features.words import prefixed, split_words
from spamnb.mail.message import Message

_COMPARED = ("reply-to", "message-id", "to", "sender")


def sender_tokens(message: Message, hosts: list[str], words: list[bytes]) -> list[bytes]:
    """`hosts` are where the message's links lead, with repeats, and `words` is its text."""
    headers = message.headers
    if not (sender := _address_domain(message.header("from"))):
        return []
    tokens = [*_top_level_tokens(sender)]
    for name in _COMPARED:
        if name in headers:
            tokens.append(_agreement(name, _address_domain(headers[name][0]) == sender))
    if hosts:
        tokens.append(_agreement("links", sender in map(registered_domain, hosts)))
    if signatures := headers.get("dkim-signature"):
        tokens.append(_agreement("dkim", sender in "".join(signatures).lower()))
    return tokens


def _address_domain(field: str) -> str:
    """The registered domain of the last address in a header field."""
    host = field.rpartition("@")[2][:100]
    return registered_domain(host.partition(">")[0].partition(" ")[0])


@cache
def _agreement(name: str, same: bool) -> bytes:
    return f"{'same' if same else 'other'}-domain:{name}".encode()


@lru_cache(maxsize=4096)
def _top_level_tokens(domain: str) -> list[bytes]:
    return prefixed(b"from-tld:", split_words(domain)[-1:])
