"""The registered domain of a host, by the Public Suffix List.

The `publicsuffixlist` package supplies the list. Its own parser takes longer than a whole delivery.
"""

from functools import cache, lru_cache
from itertools import count

from spamnb.mail.links import plain_host

# Searching the list's text this often costs about as much as making a set of its rules.
_MOST_SEARCHES = 10
_searches = count()
# These are in the list, and anyone may register right below them, so no search need tell us so.
_USUAL_ENDINGS = ("com", "org", "net")


def registered_domain(host: str) -> str:
    """The name that one owner holds: "gmx.de" for "mail.gmx.de", "b.co.uk" for "a.b.co.uk"."""
    return _registered_domain(host[-253:])


@lru_cache(maxsize=4096)
def _registered_domain(host: str) -> str:
    labels = plain_host(host).split(".")
    if len(labels) <= 2 or labels[-1].isdigit():
        return ".".join(labels)
    if next(_searches) < _MOST_SEARCHES and not _may_have_rule(*labels[-2:]):
        return ".".join(labels[-2:])
    return ".".join(labels[-_suffix_length(labels) - 1 :])


def has_listed_ending(host: str) -> bool:
    """Whether the host's last label is a real top-level domain."""
    top = host.rpartition(".")[2]
    return top in _USUAL_ENDINGS or (bool(top) and top.encode() in _rules())


def _may_have_rule(second: str, top: str) -> bool:
    if f"{second}.{top}\n".encode() in _text():
        return True
    return top not in _USUAL_ENDINGS and f"*.{top}\n".encode() in _text()


def _suffix_length(labels: list[str]) -> int:
    """How many labels the longest rule covers, by the algorithm at publicsuffix.org/list."""
    rules = _rules()
    for start in range(len(labels) - 1):
        suffix = ".".join(labels[start:]).encode()
        if b"!" + suffix in rules:
            return len(labels) - start - 1
        if suffix in rules or b"*." + suffix.partition(b".")[2] in rules:
            return len(labels) - start
    return 1


@cache
def _text() -> bytes:
    from publicsuffixlist import PSLFILE

    with open(PSLFILE, "rb") as file:
        return file.read()


@cache
def _rules() -> frozenset[bytes]:
    """The comments are in it too, and match no host."""
    return frozenset(_text().splitlines())
