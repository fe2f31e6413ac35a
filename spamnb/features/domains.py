"""Tokens for where a message's links lead."""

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
    linked = dict.fromkeys(hosts)
    pictured = _HOST.findall(" ".join(message.images[:_MAX_LINKS])) if message.images else ()
    tokens = []
    for host in linked | dict.fromkeys(pictured):
        tokens += _host_tokens(host)
    return tokens


@lru_cache(maxsize=4096)
def _host_tokens(host: str) -> list[bytes]:
    labels = split_words(host)
    if host.replace(".", "").isdigit():
        labels.append(b"ip-address")
    return prefixed(b"url:", [host.lower().strip(".").encode(), *labels])


@lru_cache(maxsize=4096)
def registered_domain(host: str) -> str:
    """The registered domain, nearly: two labels, or three under the likes of co.uk and com.cn."""
    labels = host.lower().strip(".").split(".")
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if under_country else -2 :])
