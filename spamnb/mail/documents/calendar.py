"""The text and links of a calendar invitation."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape

from icalendar.parser import Contentlines

from spamnb.mail.documents import Passage

_SHOWN = ("SUMMARY", "DESCRIPTION", "LOCATION")
_TEXTS = (*_SHOWN, "COMMENT", "CONTACT")
_LINKS = ("URL", "ATTACH", "CONFERENCE")
_HTML = "X-ALT-DESC"  # only Outlook shows it, in place of the description
_ENTRIES = ("VEVENT", "VTODO", "VJOURNAL")


def read(data: bytes) -> Iterator[Passage]:
    """`data` is UTF-8. An invitation shows one of each field, and none of an alarm's."""
    unseen = set(_SHOWN)
    components = [""]
    for name, value in _fields(data.decode()):
        if name == "BEGIN":
            components.append(value.strip().upper())
        elif name == "END":
            components[1:] = components[1:-1]
        elif name in unseen and components[-1] in _ENTRIES:
            unseen.remove(name)
            yield Passage(value, [])
        elif name in _TEXTS:
            yield Passage(value, [], is_plain=False)
        elif name == _HTML:
            links = re.findall(r"""(?i)href=["']?([^\s"'>]+)""", value)
            yield Passage(unescape(re.sub("<[^<>]*>", " ", value)), links, is_plain=False)
        elif "://" in value[:20]:  # an attachment may be base64 instead
            yield Passage("", [value])


def _fields(text: str) -> Iterator[tuple[str, str]]:
    # Line by line, since one bad date or a missing END would fail the whole calendar.
    for line in Contentlines.from_ical(text):  # type: ignore[no-untyped-call]
        if line[:20].upper().startswith(("BEGIN", "END", *_TEXTS, *_LINKS, _HTML)):
            with suppress(ValueError):
                name, _, value = line.parts()
                yield name.upper(), value
