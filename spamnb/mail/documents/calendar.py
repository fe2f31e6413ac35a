"""The text and links of a calendar invitation."""

from collections.abc import Iterator
from contextlib import suppress

from icalendar.parser import Contentlines

from spamnb.mail.documents import Passage

_TEXTS = ("SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT", "CONTACT")
_LINKS = ("URL", "ATTACH", "CONFERENCE")


def read(data: bytes) -> Iterator[Passage]:
    """`data` is UTF-8."""
    # Line by line, since one bad date or a missing END would fail the whole calendar.
    for line in Contentlines.from_ical(data.decode()):
        if line[:20].upper().startswith(_TEXTS + _LINKS):
            with suppress(ValueError):
                name, _, value = line.parts()
                if name.upper() in _TEXTS:
                    yield Passage(value, [])
                elif "://" in value[:20]:  # an attachment may be base64 instead
                    yield Passage("", [value])
