"""Walk a message's parts as a mail program does, and sort their text by how surely it is seen."""

import re
from importlib import import_module

from spamnb.mail.display import RIGHT_TO_LEFT_OVERRIDE, in_reading_order, without_armour
from spamnb.mail.fields import decode_words
from spamnb.mail.limits import MAX_TEXT_BYTES, start_and_end
from spamnb.mail.links import link_host
from spamnb.mail.mime import Splitter
from spamnb.mail.part import Part
from spamnb.mail.readers import CALENDAR, FORWARD, HTML, PLAIN, reader_of
from spamnb.mail.subject import untagged

# Work on a message is bounded by these, whatever its size.
_MAX_READ_BYTES = 3 * MAX_TEXT_BYTES
_MAX_FORWARDED_BYTES, _LEAST_BYTES_A_FORWARD = 5 * MAX_TEXT_BYTES, 30_000
_MAX_TAGS, _TAGS_A_PAGE = 40_000, 40
_MAX_DOCUMENT_BYTES = 10 * 1024 * 1024
_SECONDS_A_DOCUMENT, _SECONDS_FOR_DOCUMENTS = 0.2, 0.3
_MAX_LISTED_PARTS = 50
_MAX_UNSURE_LINKS = 100
_UNSHOWN_BYTES = 1024
# A body with less text than this, and no link, only points to its attachments.
_COVER_NOTE_CHARACTERS = 60
_BODIES = ("text/plain", "text/html")


class Body:
    """The content of a message's parts."""

    def __init__(self, root: Part, splitter: Splitter) -> None:
        self.texts: list[str] = []
        """What the reader sees, a string a part."""
        self.doubtful: list[str] = []
        """What a reader may or may not see. It may count towards spam, and never towards ham."""
        self.hidden: list[str] = []
        """What no reader is thought to see. It counts as doubtful text does."""
        self.unshown: list[str] = []
        """The start of plain alternatives to the HTML that is shown."""
        self.links: list[str] = []
        self.captions: list[tuple[str, str]] = []
        """The text that a link shows, and its target."""
        self.images: list[str] = []
        self.parts: list[str] = []
        """Content types, in order."""
        self.charsets: list[str] = []
        self.filenames: list[str] = []
        self.size = 0
        """Bytes in the listed parts, before decoding."""
        self.disguises: set[str] = set()
        self._splitter = splitter
        self._bytes_left, self._tags_left = _MAX_READ_BYTES, _MAX_TAGS
        self._forwarded_bytes_left = _MAX_FORWARDED_BYTES
        self._seconds_left = _SECONDS_FOR_DOCUMENTS
        self._attachments: list[tuple[Part, list[str]]] = []
        self._read(root, self.texts)
        self._read_attachments()
        self.disguises |= splitter.markers

    def _read(self, part: Part, into: list[str]) -> None:
        """Add the text shown in place to `into`: `texts`, `doubtful` or `hidden`."""
        self._list(part)
        if part.stray_lines:  # some mail programs take these for the start of the body
            is_body = part.depth == 0 and not (part.size and part.fields)
            self._add("\n".join(part.stray_lines), into if is_body else self._less_sure(into))
        _mark_attachments(part)
        if not part.children:
            if reader_of(part) in (PLAIN, HTML) and _is_shown_in_place(part, is_first=not into):
                self._read_content(part, into)
            else:
                self._attachments.append((part, into))
        elif part.content_type == "multipart/alternative":
            self._read_alternatives(part.children, into)
        else:  # an unknown subtype is read as mixed
            for child in part.children:
                self._read(child, into)

    def _read_alternatives(self, parts: list[Part], into: list[str]) -> None:
        """Mail programs show the last one that they can, which is mostly the HTML."""
        rich = [part for part in parts if part.content_type == "text/html" or part.children]
        plain = [part for part in parts if part.content_type == "text/plain"]
        others = [part for part in parts if not part.children and part.content_type not in _BODIES]
        rich.sort(key=_holds_html)
        before = self._amount_shown(into)
        while rich and self._amount_shown(into) == before:
            self._read(rich.pop(), into)
        if self._amount_shown(into) == before:
            while plain and self._amount_shown(into) == before:
                self._read(plain.pop(), into)
        elif plain and plain[0] is parts[0]:
            # The usual copy for old mail programs. It is only compared with the HTML.
            self._note_charset(plain[0])
            self.unshown.append(plain.pop(0).start_of_text(_UNSHOWN_BYTES))
        for part in rich + plain:
            self._read(part, self._less_sure(into))
        shows_nothing = self._amount_shown(into) == before
        for part in others:
            is_unknown_text = reader_of(part) == PLAIN and not shows_nothing
            self._read(part, self.hidden if is_unknown_text else into)

    def _read_attachments(self) -> None:
        """Few readers open them, so beside a real body they cannot speak for a message."""
        self._attachments.sort(key=lambda attachment: attachment[0].is_attached)
        is_covered = False
        for part, into in self._attachments:  # forwarded messages add to the list
            is_covered = is_covered or self._has_real_body()
            self._read_content(part, self._less_sure(into) if is_covered else into)

    def _read_content(self, part: Part, into: list[str]) -> None:
        if not part.size or (reader := reader_of(part)) is None:
            return
        if self._bytes_left <= 0:
            self.disguises.add("unread-part")
        elif reader in (PLAIN, HTML):
            self._read_text(part, reader, into)
        elif reader == FORWARD:
            self._read_forward(part, into)
        else:
            self._read_document(part, reader, into)

    def _read_text(self, part: Part, reader: str, into: list[str]) -> None:
        self._note_charset(part)
        if part.size > MAX_TEXT_BYTES:
            self.disguises.add("unread-part")
        for text in part.texts():
            if text and not text.isspace():
                self._bytes_left -= len(text)
                if reader == PLAIN and text[:200].lstrip()[:5].lower() in ("<html", "<!doc"):
                    self._read_html(text, into, shows_source=True)
                elif reader == HTML:
                    self._read_html(text, into)
                else:
                    self._add(text, into)
            into = self._less_sure(into)

    def _read_html(self, source: str, into: list[str], shows_source: bool = False) -> None:
        if self._tags_left <= 0:
            # Costly parts must not keep a later one from being read at all.
            self.disguises.add("unread-part")
            self._add(re.sub("<[^<>]*+>", " ", source), self._less_sure(into))
            return
        from spamnb.mail.html.page import read_page  # slow to import

        page = read_page(source)
        self._tags_left -= _TAGS_A_PAGE + page.tags
        for text in page.texts:
            self._add(text, into)
        for text in page.doubtful:
            self._add(text, self._less_sure(into))
        for text in page.hidden:
            self._add(text, self.hidden)
        if shows_source:  # as plain text, so comments and attributes are on the screen too
            self._add(source, self.hidden)
        self._add_links(page.links, into)
        if into is self.texts:
            self.captions += page.captions
            self.images += page.images
            self.disguises |= page.disguises

    def _read_forward(self, part: Part, into: list[str]) -> None:
        if self._forwarded_bytes_left <= 0:
            self.disguises.add("unread-part")
            self._read_text(part, PLAIN, into)
            return
        raw = start_and_end(part.data(), MAX_TEXT_BYTES)
        self._forwarded_bytes_left -= max(len(raw), _LEAST_BYTES_A_FORWARD)
        inner = self._splitter.split(raw)
        self._add(untagged(decode_words(inner.header("subject"))), into)
        self._read(inner, into)

    def _read_document(self, part: Part, reader: str, into: list[str]) -> None:
        from spamnb.mail.documents.confinement import read_confined

        if self._seconds_left <= 0 or part.size > _MAX_DOCUMENT_BYTES:
            self.disguises.add("unread-part")
            return
        read = import_module(f"spamnb.mail.documents.{reader}").read
        data = part.texts()[0].encode(errors="replace") if reader == CALENDAR else part.data()
        outcome = read_confined(read, data, min(self._seconds_left, _SECONDS_A_DOCUMENT))
        self._seconds_left -= outcome.cpu_seconds
        self._add("\n".join(passage.text for passage in outcome.passages).strip(), into)
        self._add_links([link for passage in outcome.passages for link in passage.links], into)
        if not outcome.is_whole:
            self.disguises.add("unread-part")

    def _add(self, text: str, into: list[str]) -> None:
        if text:
            into.append(without_armour(self._in_reading_order(text)))

    def _add_links(self, links: list[str], into: list[str]) -> None:
        if into is self.texts:
            self.links += links
        else:  # as text, so that they count no more than the text around them
            hosts = filter(None, map(link_host, links[:_MAX_UNSURE_LINKS]))
            self._add(" ".join("://" + host for host in hosts), into)

    def _in_reading_order(self, text: str) -> str:
        if RIGHT_TO_LEFT_OVERRIDE not in text:
            return text
        self.disguises.add("reversed-text")
        return in_reading_order(text)

    def _list(self, part: Part) -> None:
        if len(self.parts) < _MAX_LISTED_PARTS:
            is_unsplit = part.is_multipart and not part.children
            self.parts.append(f"text/{part.content_type}" if is_unsplit else part.content_type)
            self.size += 0 if part.children else part.size
            if filename := part.filename:
                self.filenames.append(filename)

    def _note_charset(self, part: Part) -> None:
        charset = part.charset
        if charset and len(self.charsets) < _MAX_LISTED_PARTS and charset not in self.charsets:
            self.charsets.append(charset)

    def _less_sure(self, into: list[str]) -> list[str]:
        return self.doubtful if into is self.texts else into

    def _amount_shown(self, into: list[str]) -> int:
        return len(into) + len(self.doubtful) + len(self.images)

    def _has_real_body(self) -> bool:
        start = "".join(text[:1000] for text in self.texts[:_COVER_NOTE_CHARACTERS]).strip()
        return (
            len(start) >= _COVER_NOTE_CHARACTERS
            or "://" in start
            or bool(self.links or self.images)
        )


def _is_shown_in_place(part: Part, is_first: bool) -> bool:
    if part.depth == 0:
        return True
    return part.content_type in _BODIES and not part.is_attached and (is_first or not part.filename)


def _holds_html(part: Part) -> bool:
    if part.children:
        return not part.is_attached and any(map(_holds_html, part.children))
    return part.content_type == "text/html" and not part.is_attached


def _mark_attachments(parent: Part) -> None:
    """Mark the children that their parent's type or disposition keeps out of sight."""
    shown = parent.children
    if parent.is_attached and parent.depth > 0:
        shown = []
    elif parent.content_type in ("multipart/related", "multipart/signed"):
        # Only the root is shown: the part named by `start`, or else the first.
        start = parent.parameters.get("start")
        shown = ([part for part in shown if part.header("content-id") == start] or shown)[:1]
    if shown is not parent.children:
        for part in parent.children:
            part.is_attached |= part not in shown
