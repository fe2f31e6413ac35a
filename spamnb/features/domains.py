"""Tokens for where a message's links lead."""

from functools import lru_cache

from spamnb.features.suffixes import has_listed_ending, registered_domain
from spamnb.features.words import prefixed, split_words
from spamnb.mail.links import link_host, written_links
from spamnb.mail.message import Message

__all__ = ["domain_tokens", "link_hosts", "registered_domain", "written_host_tokens"]

_MAX_LINKS = 100
_MAX_FOLLOWED = 1000
_LONGEST_TOKEN_HOST = 100


def link_hosts(message: Message, text: str) -> list[str]:
    """The host of each link, in the markup or written out. A link's own text is not a link."""
    written = _written_hosts(text)
    for caption, _ in message.captions[:_MAX_FOLLOWED] if written else ():
        for host in _written_hosts(caption):
            if host in written:
                written.remove(host)
    hosts = [*filter(None, map(link_host, message.links[:_MAX_FOLLOWED])), *written]
    if len(hosts) > _MAX_LINKS:  # many links to one host must not crowd out another
        hosts = [*dict.fromkeys(hosts), *hosts][:_MAX_LINKS]
    return hosts


def domain_tokens(message: Message, hosts: list[str]) -> list[bytes]:
    pictured = filter(None, map(link_host, message.images[:_MAX_LINKS]))
    tokens = []
    for host in dict.fromkeys([*hosts, *pictured]):
        tokens += _host_tokens(host)
    if any(_misleads(*caption) for caption in message.captions[:_MAX_LINKS]):
        tokens.append(b"disguise:link-text")
    return tokens


def written_host_tokens(text: str) -> list[bytes]:
    return [token for host in dict.fromkeys(_written_hosts(text)) for token in _host_tokens(host)]


def _written_hosts(text: str) -> list[str]:
    stated, likely = written_links(text, _MAX_LINKS)
    return [*filter(None, map(link_host, stated)), *filter(_is_real, map(link_host, likely))]


def _is_real(host: str) -> bool:
    """True of "shop.com", and false of "report.pdf"."""
    return host.startswith("www.") or has_listed_ending(host)


def _misleads(caption: str, target: str) -> bool:
    """Whether a link shows one domain and leads to another."""
    shown = _written_hosts(caption)
    if not shown and " " not in caption:
        shown = list(filter(_is_real, [link_host(caption)]))
    if not shown or not (host := link_host(target)):
        return False
    return not any(
        host == each or registered_domain(host) == registered_domain(each) for each in shown
    )


@lru_cache(maxsize=4096)
def _host_tokens(host: str) -> list[bytes]:
    host = host[-_LONGEST_TOKEN_HOST:]
    labels = split_words(host)
    if host.replace(".", "").isdigit():
        labels.append(b"ip-address")
    spellings = [host.encode()]
    if not host.isascii():
        spellings.append(b".".join(map(_punycode, host.split("."))))
    return prefixed(b"url:", spellings + labels)


def _punycode(label: str) -> bytes:
    return label.encode() if label.isascii() else b"xn--" + label.encode("punycode")
