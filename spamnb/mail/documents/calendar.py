"""The text and links of a calendar invitation."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape

from icalendar.parser import Contentlines

from spamnb.mail.documents import Passage

_TEXTS = ("SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT", "CONTACT")
_LINKS = ("URL", "ATTACH", "CONFERENCE")
_HTML = "X-ALT-DESC"  # Outlook shows it in place of the description


def read(data: bytes) -> Iterator[Passage]:
    """`data` is UTF-8."""
    # Line by line, since one bad date or a missing END would fail the whole calendar.
    for line in Contentlines.from_ical(data.decode()):  # type: ignore[no-untyped-call]
        if line[:20].upper().startswith((*_TEXTS, *_LINKS, _HTML)):
            with suppress(ValueError):
                name, _, value = line.parts()
                if name.upper() in _TEXTS:
                    yield Passage(value, [])
                elif name.upper() == _HTML:
                    links = re.findall(r"""(?i)href=["']?([^\s"'>]+)""", value)
                    yield Passage(unescape(re.sub("<[^<>]*>", " ", value)), links)
                elif "://" in value[:20]:  # an attachment may be base64 instead
                    yield Passage("", [value])
