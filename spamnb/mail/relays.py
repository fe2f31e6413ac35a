"""Received lines: which record a relay from outside, and what they say of it.

A sender chooses its greeting, which may be `localhost` or `[127.0.0.1]`. It cannot take away the
address that the receiving server writes beside that, so one public address makes a relay outside.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_MAX_CHARACTERS = 3000  # a greeting may be as long as an SMTP command
# from mail.shop.example (shop.example [192.0.2.7]) by mx.example.com (Postfix) with ESMTP
_CLAUSES = re.compile(
    r"""
    (from\s++\S++ (?: \s++ (?!by\s) (?: \([^)]*+\)?+ | \S++ ) | \S++ )*+ )
    (?: \s++by\s++ ([^\s;]++)
        (?: (?: \([^)]*+\) | [^\s(;]++ | \s++(?!with\s|for\s) )*+ \s++with\s++ (\w++) )?
    )?
    """,
    re.VERBOSE,
)
_ADDRESS = (
    r"(?<![\w.-])(?:\d{1,3}(?:\.\d{1,3}){3}(?![\w.-])|[\da-f]{0,4}:[\da-f]{0,4}:[\da-f:]*+(?!\.\d))"
)
_INSIDE_ADDRESS = r"""(?x)
      (?: 127 | 10 | 0 | 192\.168 | 169\.254 | 172\.(?:1[6-9]|2\d|3[01]) ) \.
    | 100\. (?: 6[4-9] | [7-9]\d | 1[01]\d | 12[0-7] ) \.  # shared space, as VPNs use it
    | [0:]+1?$ | f[cde]\w\w:
    | 2603:10[9a-d]6:                                       # between Exchange Online's own servers
"""
# The last steps to a mailbox, and fetching from one, whatever the address.
_LOCAL_PROTOCOLS = ("lmtp", "utf8lmtp", "local", "pop3", "imap", "https", "mapi")


class Relay(NamedTuple):
    source: str
    """The greeting, name and address of the host that sent, as in "from a (b [192.0.2.7]"."""
    receiver: str
    """The name of the host that wrote the line."""
    is_outside: bool


def is_outside_relay(received: str) -> bool:
    """Whether the value of a Received field, folded or not, records mail coming from outside."""
    return read_relay(received).is_outside


def read_relay(received: str) -> Relay:
    # Without its queue id and date, a line comes again and again.
    start = received.rpartition(" id ")[0]
    return _read_clauses((start if ") by " in start else received)[:_MAX_CHARACTERS])


@lru_cache(maxsize=1024)
def _read_clauses(received: str) -> Relay:
    if not (clauses := _CLAUSES.match(received.lstrip().lower())):
        return Relay("", "", is_outside=False)
    return _relay(*clauses.groups(""))


@lru_cache(maxsize=1024)
def _relay(source: str, receiver: str, protocol: str) -> Relay:
    if protocol.startswith(_LOCAL_PROTOCOLS):
        return Relay(source, receiver, is_outside=False)
    source = source.replace("ipv6:", "").replace(" (may be forged)", "")
    addresses = list(re.finditer(_ADDRESS, source))
    for address in addresses:
        if not re.match(_INSIDE_ADDRESS, address[0]):
            # Remarks on encryption may follow, which a milter is not told.
            rest = source[address.end() :].partition(")")[0]
            return Relay(source[: address.end()] + rest, receiver, is_outside=True)
    return Relay(source, receiver, is_outside=not addresses and "localhost" not in source)
