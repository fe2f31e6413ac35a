"""What a message's parts hold, with their text sorted by how surely a reader sees it."""

import re

from spamnb.mail.display import RIGHT_TO_LEFT_OVERRIDE, in_reading_order, without_armour
from spamnb.mail.limits import MAX_TEXT_BYTES
from spamnb.mail.links import link_host
from spamnb.mail.part import Part
from spamnb.mail.readers import CALENDAR, HTML, PLAIN

# Work on a message is bounded by these, whatever its size.
_MAX_READ_BYTES = 3 * MAX_TEXT_BYTES
_MAX_TAGS, _TAGS_A_PAGE = 40_000, 40
_MAX_DOCUMENT_BYTES = 10 * 1024 * 1024
_SECONDS_A_DOCUMENT, _SECONDS_FOR_DOCUMENTS = 0.2, 0.3
_MAX_LISTED_PARTS = 50
_MAX_UNSURE_LINKS = 100
_UNSHOWN_BYTES = 1024
# A body with less text than this, and no link or image, only points to its attachments.
_COVER_NOTE_CHARACTERS = 60


class Content:
    """`body` fills it. Each `into` is one of `texts`, `doubtful` and `hidden`."""

    def __init__(self, shown_only: bool) -> None:
        self.shown_only = shown_only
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
        self.doubtful_disguises: set[str] = set()
        """Those of documents whose text is doubtful."""
        self._bytes_left, self._tags_left = _MAX_READ_BYTES, _MAX_TAGS
        self._seconds_left = _SECONDS_FOR_DOCUMENTS
        self._characters_shown, self._has_written_link = 0, False

    def add_part(self, part: Part, reader: str, into: list[str]) -> None:
        """Read a part's text and links. A limit or a fault costs only that part."""
        try:
            if self._bytes_left <= 0:
                self.disguises.add("unread-part")
            elif reader in (PLAIN, HTML):
                self._read_text(part, reader, into)
            else:
                self._read_document(part, reader, into)
        except ImportError:
            raise  # the installation is at fault, not the mail
        except Exception:
            self.disguises.add("unread-part")

    def add_text(self, text: str, into: list[str]) -> None:
        if not text:
            return
        text = without_armour(self.as_displayed(text))
        into.append(text)
        if into is self.texts and self._characters_shown < _COVER_NOTE_CHARACTERS:
            start = text.strip()[:_COVER_NOTE_CHARACTERS]
            self._characters_shown += len(start)
            self._has_written_link |= "://" in start or "www." in start

    def add_unshown(self, part: Part) -> None:
        self._note_charset(part)
        self.unshown.append(part.start_of_text(_UNSHOWN_BYTES))

    def list_part(self, part: Part) -> None:
        if len(self.parts) < _MAX_LISTED_PARTS:
            is_unsplit = part.is_multipart and not part.children
            self.parts.append(f"text/{part.content_type}" if is_unsplit else part.content_type)
            self.size += 0 if part.children else part.size
            if filename := part.filename:
                self.filenames.append(filename)

    def as_displayed(self, text: str) -> str:
        if RIGHT_TO_LEFT_OVERRIDE not in text:
            return text
        self.disguises.add("reversed-text")
        return in_reading_order(text)

    def less_sure(self, into: list[str]) -> list[str]:
        return self.doubtful if into is self.texts else into

    def is_more_than_a_cover_note(self) -> bool:
        has_links = bool(self._has_written_link or self.links or self.images)
        return has_links or self._characters_shown >= _COVER_NOTE_CHARACTERS

    def _read_text(self, part: Part, reader: str, into: list[str]) -> None:
        self._note_charset(part)
        if part.size > MAX_TEXT_BYTES:
            self.disguises.add("unread-part")
        for text in part.texts():
            if text and not text.isspace():
                self._bytes_left -= len(text)
                if reader == HTML:
                    self._read_html(text, into)
                elif text[:200].lstrip()[:5].lower() in ("<html", "<!doc"):
                    self._read_html(text, into)
                    self.add_text(text, self.hidden)  # most mail programs show the source
                else:
                    self.add_text(text, into)
            into = self.less_sure(into)  # a second reading of damaged base64

    def _read_html(self, source: str, into: list[str]) -> None:
        if self._tags_left <= 0:
            # Costly parts must not keep a later one from being read at all.
            self.disguises.add("unread-part")
            self.add_text(re.sub("<[^<>]*+>", " ", source), self.less_sure(into))
            return
        from spamnb.mail.html.page import read_page  # slow to import

        page = read_page(source)
        self._tags_left -= _TAGS_A_PAGE + page.tags
        for text in page.texts:
            self.add_text(text, into)
        for text in page.doubtful:
            self.add_text(text, self.less_sure(into))
        for text in page.hidden:
            self.add_text(text, self.hidden)
        self._add_links(page.links, into)
        if into is self.texts:
            self.captions += page.captions
            self.images += page.images
            self.disguises |= page.disguises

    def _read_document(self, part: Part, reader: str, into: list[str]) -> None:
        from importlib import import_module  # the usual message need not wait for these

        from spamnb.mail.documents.confinement import read_confined

        is_shown = into is self.texts
        if self.shown_only and not is_shown:
            return
        markers = self.disguises if is_shown else self.doubtful_disguises
        if self._seconds_left <= 0 or part.size > _MAX_DOCUMENT_BYTES:
            markers.add("unread-part")
            return
        read = import_module(f"spamnb.mail.documents.{reader}").read
        data = part.texts()[0].encode(errors="replace") if reader == CALENDAR else part.data()
        outcome = read_confined(read, data, min(self._seconds_left, _SECONDS_A_DOCUMENT))
        self._seconds_left -= outcome.cpu_seconds
        for is_plain, texts in ((True, into), (False, self.less_sure(into))):
            passages = [each for each in outcome.passages if each.is_plain == is_plain]
            self.add_text("\n".join(passage.text for passage in passages).strip(), texts)
            self._add_links([link for passage in passages for link in passage.links], texts)
        if not outcome.is_whole:
            markers.add("unread-part")

    def _add_links(self, links: list[str], into: list[str]) -> None:
        if into is self.texts:
            self.links += links
        else:  # as text, so that they count no more than the text around them
            hosts = filter(None, map(link_host, links[:_MAX_UNSURE_LINKS]))
            self.add_text(" ".join("://" + host for host in hosts), into)

    def _note_charset(self, part: Part) -> None:
        charset = part.charset
        if charset and len(self.charsets) < _MAX_LISTED_PARTS and charset not in self.charsets:
            self.charsets.append(charset)
