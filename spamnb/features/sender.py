"""Tokens for whether a message fits its sender, which hold even for a sender never seen before.

Mail from shop.example says "Shop", links to shop.example and is signed by it. Spam borrows a
well-known name, and comes from whatever domain was to hand.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from spamnb.features.domains import registered_domain
from spamnb.features.words import prefixed, shapes, split_words
from spamnb.mail.message import Message

_COMPARED = ("reply-to", "message-id", "to", "sender")
_MAX_FIELD, _MAX_SIGNATURE, _MAX_SIGNATURES = 200, 600, 3
_SHORTEST_NAME = 3
_MAX_ADDRESSES, _MAX_ADDRESS = 20, 200
_LETTERS_A_STEP = 4
_FOOTER_WORDS, _MAX_WORDS = 60, 600
# The algorithm, the canonical form and the signed fields: "a=rsa-sha256; c=relaxed; h=from:to".
_SIGNING_HABIT = re.compile(r";([ach]=[!-:<-~]+)")

# A word between the punctuation of a link, as "https" and "unsubscribe" but not "tk" in "tk8Xw".
_LONGEST_LINK_WORD = 11
_TO_LINK_WORDS = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256))
_LINK_HOST = re.compile(rb"://[^/ ]*")


class _Sender(NamedTuple):
    """What the From field says, as in `"Corner Shop" <news@mail.corner-shop.example>`."""

    domain: str
    """corner-shop.example"""
    brand: bytes
    """cornershop"""
    name_words: list[bytes]
    """corner, shop"""
    name_fits: bytes
    """Whether the name beside the address has to do with the brand: yes, no or none."""
    tokens: list[bytes]


def sender_tokens(message: Message, hosts: list[str], words: list[bytes]) -> list[bytes]:
    """`hosts` are where the message's links lead, with repeats, and `words` is its text."""
    headers, sender = message.headers, _sender(message.header("from")[-_MAX_FIELD:])
    if not sender.domain:
        return []
    tokens = sender.tokens + _brand_tokens(sender, message.subject, words)
    for name in _COMPARED:
        if name in headers:
            tokens.append(_agreement(name, _address_domain(headers[name][0]) == sender.domain))
    if hosts:
        tokens.append(_agreement("links", sender.domain in map(registered_domain, hosts)))
    if message.links or message.images:
        tokens += _link_tokens(sender, message)
    if signatures := headers.get("dkim-signature"):
        tokens.append(_agreement("dkim", sender.domain in "".join(signatures).lower()))
        for signature in signatures[:_MAX_SIGNATURES]:
            habits = _SIGNING_HABIT.findall(";" + "".join(signature[:_MAX_SIGNATURE].split()))
            tokens += prefixed(b"dkim-form:", map(str.encode, habits))
    return tokens


@lru_cache(maxsize=4096)
def _sender(field: str) -> _Sender:
    domain = _address_domain(field)
    brand = b"".join(split_words(domain.partition(".")[0]))
    name, _, address = field.rpartition("<")
    name_words = split_words(name)
    long_words = [word for word in name_words if len(word) >= _SHORTEST_NAME]
    fits = brand in b"".join(name_words) or any(word in brand for word in long_words)
    name_fits = _yes_or_no(fits) if name_words else b"none"
    mailbox, _, host = address.partition(">")[0].rpartition("@")
    tokens = [
        *prefixed(b"from-tld:", split_words(domain)[-1:]),
        b"domain-in-name:" + name_fits,
        b"mailbox-form:" + _form(mailbox),
        b"host-form:" + _form(host),
        b"host-labels:%d" % (host.count(".") + 1),
        b"domain-length:%d+" % (len(brand) - len(brand) % _LETTERS_A_STEP),
    ]
    return _Sender(domain, brand, long_words, name_fits, tokens)


def _brand_tokens(sender: _Sender, subject: str, words: list[bytes]) -> list[bytes]:
    """Where the message names its sender's domain. Words are joined, so "Corner Shop" does."""
    in_footer = sender.brand in b"".join(words[-_FOOTER_WORDS:])
    in_text = _yes_or_no(in_footer or sender.brand in b"".join(words[:_MAX_WORDS]))
    return [
        b"domain-in-text:" + in_text,
        b"domain-in-footer:" + _yes_or_no(in_footer),
        b"domain-in-subject:" + _yes_or_no(sender.brand in b"".join(split_words(subject))),
        b"domain-as-word:" + _yes_or_no(sender.brand in words),
        b"domain-in-name-and-text:%s+%s" % (sender.name_fits, in_text),
    ]


def _link_tokens(sender: _Sender, message: Message) -> list[bytes]:
    """The words in links and images, which mark the program that made them, on any host."""
    addresses = message.links[:_MAX_ADDRESSES] + message.images[:_MAX_ADDRESSES]
    starts = " ".join([address[:_MAX_ADDRESS] for address in addresses])
    text = starts.lower().encode(errors="replace")
    pieces = _LINK_HOST.sub(b" ", text).translate(_TO_LINK_WORDS).split()
    found = dict.fromkeys(filter(bytes.isalpha, pieces))
    tokens = [b"link-word:" + word for word in found if len(word) <= _LONGEST_LINK_WORD]
    if sender.name_words:
        named = any(map(text.__contains__, sender.name_words))
        tokens.append(b"name-in-links:" + _yes_or_no(named))
    return tokens


def _form(text: str) -> bytes:
    """The kinds of character besides small letters, in order: "Jo.Lee84" gives "A.0"."""
    return bytes(dict.fromkeys(shapes(text).replace(b" ", b"")))


def _yes_or_no(answer: bool) -> bytes:
    return b"yes" if answer else b"no"


def _address_domain(field: str) -> str:
    """The registered domain of the last address in a header field."""
    host = field.rpartition("@")[2][:100]
    return registered_domain(host.partition(">")[0].partition(" ")[0])


@cache
def _agreement(name: str, same: bool) -> bytes:
    return f"{'same' if same else 'other'}-domain:{name}".encode()
