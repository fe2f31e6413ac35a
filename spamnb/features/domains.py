"""Tokens for where a message's links lead, and for whether its domains agree with its sender's."""

import re
from functools import lru_cache

from spamnb.features.words import prefixed, split_words
from spamnb.mail.message import Message

_MAX_LINKS = 100
_HOST = re.compile(r"://(?:[^\s/?#@]{0,100}@)?([\w.-]{1,100})")


def link_hosts(message: Message, text: str) -> list[str]:
    """The host of each link, in the markup or written out."""
    hosts: list[str] = _HOST.findall(" ".join([*message.links[:_MAX_LINKS], text]))
    return hosts[:_MAX_LINKS]


def domain_tokens(message: Message, hosts: list[str]) -> list[bytes]:
    linked = dict.fromkeys(host.lower().strip(".") for host in hosts)
    pictured = _HOST.findall(" ".join(message.images[:_MAX_LINKS]))
    tokens = []
    for host in dict.fromkeys([*linked, *pictured]):
        tokens += _host_tokens(host)
    if not (sender := _site(message.header("from").rpartition("@")[2])):
        return tokens
    tokens += prefixed(b"from-tld:", split_words(sender)[-1:])
    agrees = {
        name: _site(value.rpartition("@")[2]) == sender
        for name in ("reply-to", "message-id", "to", "sender")
        if (value := message.header(name))
    }
    if linked:
        agrees["links"] = sender in map(_site, linked)
    if signatures := message.headers.get("dkim-signature"):
        agrees["dkim"] = sender in "".join(signatures).lower()
    return tokens + [
        f"{'same' if same else 'other'}-domain:{name}".encode() for name, same in agrees.items()
    ]


@lru_cache(maxsize=4096)
def _host_tokens(host: str) -> list[bytes]:
    labels = split_words(host)
    if host.replace(".", "").isdigit():
        labels.append(b"ip-address")
    return prefixed(b"url:", [host.lower().encode(), *labels])


@lru_cache(maxsize=4096)
def _site(host: str) -> str:
    """The registered domain, nearly: two labels, or three under the likes of co.uk and com.cn."""
    labels = host[:100].partition(">")[0].partition(" ")[0].lower().split(".")
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if under_country else -2 :])
