"""Tokens for where a message's links lead, and for whether its domains agree with its sender's."""

import re
from functools import cache, lru_cache

from spamnb.features.words import prefixed, split_words
from spamnb.mail.message import Message

_MAX_LINKS = 100
_COMPARED = ("reply-to", "message-id", "to", "sender")
_HOST = re.compile(r"://(?:[^\s/?#@]{0,100}@)?([\w.-]{1,100})")


def link_hosts(message: Message, text: str) -> list[str]:
    """The host of each link, in the markup or written out."""
    hosts: list[str] = _HOST.findall(" ".join([*message.links[:_MAX_LINKS], text]))
    return hosts[:_MAX_LINKS]


def domain_tokens(message: Message, hosts: list[str]) -> list[bytes]:
    linked = dict.fromkeys(hosts)
    pictured = _HOST.findall(" ".join(message.images[:_MAX_LINKS])) if message.images else ()
    tokens = []
    for host in linked | dict.fromkeys(pictured):
        tokens += _host_tokens(host)
    headers = message.headers
    if not (sender := _site(message.header("from").rpartition("@")[2])):
        return tokens
    tokens += _top_level_tokens(sender)
    for name in _COMPARED:
        if name in headers:
            tokens.append(_agreement(name, _site(headers[name][0].rpartition("@")[2]) == sender))
    if linked:
        tokens.append(_agreement("links", sender in map(_site, linked)))
    if signatures := headers.get("dkim-signature"):
        tokens.append(_agreement("dkim", sender in "".join(signatures).lower()))
    return tokens


@cache
def _agreement(name: str, same: bool) -> bytes:
    return f"{'same' if same else 'other'}-domain:{name}".encode()


@lru_cache(maxsize=4096)
def _top_level_tokens(site: str) -> list[bytes]:
    return prefixed(b"from-tld:", split_words(site)[-1:])


@lru_cache(maxsize=4096)
def _host_tokens(host: str) -> list[bytes]:
    labels = split_words(host)
    if host.replace(".", "").isdigit():
        labels.append(b"ip-address")
    return prefixed(b"url:", [host.lower().strip(".").encode(), *labels])


@lru_cache(maxsize=4096)
def _site(host: str) -> str:
    """The registered domain, nearly: two labels, or three under the likes of co.uk and com.cn."""
    labels = host[:100].partition(">")[0].partition(" ")[0].lower().strip(".").split(".")
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if under_country else -2 :])
