"""The table from content type to reader."""

from spamnb.mail.part import Part

PLAIN, HTML, FORWARD = "plain", "html", "forward"
# Modules of `documents`, whose libraries load when a part first needs them.
CALENDAR, PDF, WORD = "calendar", "pdf", "word"

_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_TABLE = (
    # reader, content types, endings of file names
    (PLAIN, ["text/plain"], ["txt"]),
    (HTML, ["text/html", "application/xhtml+xml"], ["htm", "html", "shtml", "xhtml"]),
    (HTML, ["image/svg+xml"], ["svg"]),
    (FORWARD, ["message/rfc822", "message/global", "message/news"], ["eml"]),
    (CALENDAR, ["text/calendar", "application/ics", "text/x-vcalendar"], ["ics", "vcs"]),
    (PDF, ["application/pdf", "application/x-pdf"], ["pdf"]),
    (WORD, [_WORD_TYPE, "application/vnd.ms-word.document.macroenabled.12"], ["docx", "docm"]),
)
# A bounce's copy of a header may hold any filter's verdict.
_COPIED_HEADERS = ("text/rfc822-headers", "message/global-headers")
_BY_TYPE = {kind: reader for reader, kinds, _ in _TABLE for kind in kinds}
_BY_ENDING = {ending: reader for reader, _, endings in _TABLE for ending in endings}


def reader_of(part: Part) -> str | None:
    """By the part's type or, where that says little, by the name that it would be saved under."""
    kind = part.content_type
    reader = _BY_TYPE.get(kind)
    # Plain text that is shown in place is shown as text, whatever its name.
    if reader is None or (reader == PLAIN and part.is_attached):
        _, dot, ending = part.filename.rstrip(". ").lower().rpartition(".")
        reader = _BY_ENDING.get(ending if dot else "", reader)
    if reader or kind in _COPIED_HEADERS:
        return reader
    # Among these is a multipart that has no parts.
    return PLAIN if kind.startswith(("text", "message/", "multipart/")) or "/" not in kind else None
