"""The addresses in a field such as From or To, apart from the names beside them."""

import re

from spamnb.mail.syntax import without_comments

_MAX_CHARACTERS = 20_000
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
# One mailbox of a list or group, as in `"Lee, Ann" <ann@example.com>`.
_MAILBOX = rf'(?:{_QUOTED}|<[^<>]*+>|[^",;])++'
_ADDRESS = rf'(?:{_QUOTED}|[^\s"<>@:]++)@[^\s"<>@]++'
# A quoted name matches the last choice, so that an address inside it is passed over.
_CANDIDATE = rf'<\s*+({_ADDRESS})\s*+>|({_ADDRESS})|{_QUOTED}|[^\s"<>:]++'


def addresses(value: str) -> list[str]:
    """In lower case. `value` is as it was sent, before its encoded words are decoded."""
    found = []
    for mailbox in re.findall(_MAILBOX, without_comments(value[:_MAX_CHARACTERS]).lower()):
        candidates = re.findall(_CANDIDATE, mailbox)
        in_brackets = [address for address, _ in candidates if address]
        has_brackets = "<" in re.sub(_QUOTED, "", mailbox)
        found += in_brackets if has_brackets else [bare for _, bare in candidates if bare]
    return found


def only_address(values: list[str]) -> str:
    """The one address of the one field, or "" where mail programs might differ on which it is."""
    if len(values) != 1 or len(values[0]) > _MAX_CHARACTERS:
        return ""
    found = addresses(values[0])
    return found[0] if len(found) == 1 else ""
