"""Where a link leads, as a browser would follow it."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile

_LONGEST_HOST = 253
_MOST_WRAPPERS = 4
_LONGEST_ADDRESS = 8000

_USUAL = re.compile(r"https?://([a-z0-9.-]{1,253}+)(?=[/?]|\Z)")
_ANY = r"""(?ix)
    (?: (?:https?|ftp): /*+                                 # http://host, and also http:host
      | (?:[a-z][a-z0-9+.-]*+:)? //++                       # other://host or //host
      | (?= (?:[\w-]++\.)++                                 # shop.example/a, but not index.html
            (?! (?:html?|php|aspx?|gif|png|jpe?g)\b ) [^\W\d]{2,}+ (?:[/?]|:\d|\Z) )
    )
    (?: [^/?\#@]*+ @ )*+                                    # a name and a password
    ( [^/?\#:]*+ )
"""
_FOUR_NUMBERS = r"(?:[1-9]\d{0,2}\.|0\.){3}[1-9]\d{0,2}"
_IGNORED_IN_ADDRESS = {ord("\t"): None, ord("\n"): None, ord("\r"): None, ord("\\"): "/"}
_CONTROLS_AND_SPACE = "".join(map(chr, range(33)))
# By the end of a mail gateway's or a redirector's host, where its links hold the real target.
_WRAPPERS = {
    "safelinks.protection.outlook.com": r"[?&]url=([^&]+)",
    "safelinks.protection.office365.us": r"[?&]url=([^&]+)",
    "linkprotect.cudasvc.com": r"[?&]a=([^&]+)",
    "secure-web.cisco.com": r"/(https?%3[aA].+)",
    "www.google.com": r"[?&](?:q|url)=(https?[:%][^&]+)",
    **dict.fromkeys(
        ["urldefense.com", "urldefense.us", "urldefense.proofpoint.com"],
        r"(?:/v3/__|[?&]u=)([^&]+)",
    ),
}
_WRAPPER_ENDS = tuple("." + host for host in _WRAPPERS)

_REST_OF_ADDRESS = r"""[^\s<>"'()\[\],;|]*+"""
_WITH_SCHEME = re.compile(f"://({_REST_OF_ADDRESS})")
# It starts at a dot, which is quick to search for, and the host's start is then read backwards.
_WITHOUT_SCHEME = re.compile(
    rf"""\. (?: (?<=[wW]{{3}}\.) (?=\w)                         # www.shop.example
              | [a-z]{{2,}}+ /                                  # shop.example/a
              | (?:com|net|org|COM|NET|ORG) (?![\w@-]|\.\w)     # shop.com
            ) {_REST_OF_ADDRESS}""",
    re.VERBOSE,
)
_HOST_BACKWARDS = re.compile(r"[\w.-]*+[@/]?")


def written_links(text: str, most: int) -> tuple[list[str], list[str]]:
    """The addresses in some text that have a scheme, and those that only look like addresses."""
    pieces = _WITH_SCHEME.split(text, most)
    text, likely = " ".join(pieces[::2]), []
    for end in islice(_WITHOUT_SCHEME.finditer(text), most):
        before = text[max(end.start() - _LONGEST_HOST, 0) : end.start()]
        start = _HOST_BACKWARDS.match(before[::-1])
        if start and start[0][-1:].isalnum():  # not a mail address, or part of a path
            likely.append("http://" + start[0][::-1] + end[0])
    return ["http://" + rest for rest in pieces[1::2]], likely


def link_host(address: str) -> str:
    """The host that an address leads to, through any gateway, or "" if it has none."""
    host = _stated_host(address)
    for _ in range(_MOST_WRAPPERS):
        if not ("." + host).endswith(_WRAPPER_ENDS):
            break
        address = _unwrapped(address[:_LONGEST_ADDRESS], host)
        if not (target := _stated_host(address)):
            break
        host = target
    return host


def _stated_host(address: str) -> str:
    if usual := _USUAL.match(address):
        return plain_host(usual[1])
    if address.startswith(("mailto:", "cid:", "data:", "tel:", "#")):
        return ""
    found = re.match(_ANY, address.strip(_CONTROLS_AND_SPACE).translate(_IGNORED_IN_ADDRESS))
    return plain_host(_unquoted(found[1])[:_LONGEST_HOST]) if found else ""


def _unwrapped(address: str, host: str) -> str:
    pattern = next(pattern for end, pattern in _WRAPPERS.items() if host.endswith(end))
    if not (found := re.search(pattern, address)):
        return ""
    if "/v2/url" in address:  # Proofpoint writes https-3A__shop.example
        return _unquoted(found[1].replace("-", "%").replace("_", "/"))
    return _unquoted(found[1].partition("__;")[0])


def _unquoted(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    return unquote(text)


@lru_cache(maxsize=4096)
def plain_host(host: str) -> str:
    """One spelling for each host: lower case, letters for punycode, and IPv4 as four numbers."""
    if not host.isascii():
        host = unicodedata.normalize("NFKC", host).replace("。", ".")
        host = "".join(letter for letter in host if unicodedata.category(letter) != "Cf")
    if host.startswith("["):
        return "0.0.0.0"  # an IPv6 address, of which only the kind is worth keeping
    host = "".join(takewhile(_may_be_in_host, host.lower())).strip(".")
    if "xn--" in host:
        host = ".".join(map(_from_punycode, host.split(".")))
    if host.rpartition(".")[2][:1].isdigit() and not re.fullmatch(_FOUR_NUMBERS, host):
        from socket import inet_aton, inet_ntoa  # slow to import

        with suppress(OSError, ValueError):
            return inet_ntoa(inet_aton(host))  # 0xC0000201 and 3221225985 are 192.0.2.1
    return host


def _may_be_in_host(character: str) -> bool:
    """Letters with their marks, and digits."""
    return character.isalnum() or character in ".-_" or unicodedata.category(character)[0] == "M"


def _from_punycode(label: str) -> str:
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            letters = label.removeprefix("xn--").encode().decode("punycode")
            if not letters.isascii() and all(map(_may_be_in_host, letters)):
                return letters.lower()
    return label
