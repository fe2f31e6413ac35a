"""Walk a message's parts as a mail program does, to tell what is shown from what only may be."""

from spamnb.mail.content import Content
from spamnb.mail.fields import decode_words
from spamnb.mail.limits import MAX_TEXT_BYTES, start_and_end
from spamnb.mail.mime import Splitter
from spamnb.mail.part import Part
from spamnb.mail.readers import FORWARD, HTML, PLAIN, reader_of
from spamnb.mail.subject import untagged

_MAX_FORWARDED_BYTES, _LEAST_BYTES_A_FORWARD = 5 * MAX_TEXT_BYTES, 30_000
_BODIES = ("text/plain", "text/html")


def read_body(root: Part, splitter: Splitter, content: Content) -> None:
    """Add to `content` the parts that are shown in place, and then the attachments."""
    walk = _Walk(splitter, content)
    walk.read(root, content.texts)
    walk.read_attachments()
    content.disguises |= splitter.markers


class _Walk:
    def __init__(self, splitter: Splitter, content: Content) -> None:
        self._splitter, self._content = splitter, content
        self._forwarded_bytes_left = _MAX_FORWARDED_BYTES
        self._attachments: list[tuple[Part, str, list[str]]] = []

    def read(self, part: Part, into: list[str]) -> None:
        content = self._content
        content.list_part(part)
        if part.stray_lines:  # some mail programs take these for the start of the body
            is_body = part.depth == 0 and not (part.size and part.fields)
            text = "\n".join(part.stray_lines)
            content.add_text(text, into if is_body else content.less_sure(into))
        if part.children:
            _mark_attachments(part)
            if part.content_type == "multipart/alternative":
                self._read_alternatives(part.children, into)
            else:  # an unknown subtype is read as mixed
                for child in part.children:
                    self.read(child, into)
        elif part.size and (reader := reader_of(part)):
            if reader in (PLAIN, HTML) and _is_shown_in_place(part, is_first=not into):
                content.add_part(part, reader, into)
            else:
                self._attachments.append((part, reader, into))

    def read_attachments(self) -> None:
        """Few readers open them, so beside a real body they cannot speak for a message."""
        content = self._content
        self._attachments.sort(key=lambda attachment: attachment[0].is_attached)
        for part, reader, into in self._attachments:  # forwarded messages add to the list
            if content.is_more_than_a_cover_note():
                into = content.less_sure(into)
            if reader == FORWARD:
                self._read_forward(part, into)
            elif reader in (PLAIN, HTML) or "too-many-parts" not in self._splitter.markers:
                # Thousands of parts leave no time for documents.
                content.add_part(part, reader, into)

    def _read_alternatives(self, parts: list[Part], into: list[str]) -> None:
        """Mail programs show the last one that they can, which is mostly the HTML."""
        content = self._content
        rich = [part for part in parts if part.content_type == "text/html" or part.children]
        plain = [part for part in parts if part.content_type == "text/plain"]
        others = [part for part in parts if not part.children and part.content_type not in _BODIES]
        rich.sort(key=_holds_html)
        texts_before = len(into)
        is_shown = self._read_until_shown(rich, into)
        if not is_shown:
            is_shown = self._read_until_shown(plain, into)
        elif plain and plain[0] is parts[0]:
            # The usual copy for old mail programs is only compared with the HTML's text.
            content.add_unshown(plain[0])
            if len(into) > texts_before:
                del plain[0]
        for part in rich + plain:
            self.read(part, content.less_sure(into))
        for part in others:
            is_passed_over = is_shown and reader_of(part) == PLAIN
            self.read(part, content.hidden if is_passed_over else into)

    def _read_until_shown(self, parts: list[Part], into: list[str]) -> bool:
        """Take parts from the end of the list until one shows anything."""
        shown = (into, self._content.doubtful, self._content.images)
        before = sum(map(len, shown))
        while parts:
            self.read(parts.pop(), into)
            if sum(map(len, shown)) > before:
                return True
        return False

    def _read_forward(self, part: Part, into: list[str]) -> None:
        if self._forwarded_bytes_left <= 0:
            self._content.disguises.add("unread-part")
            self._content.add_part(part, PLAIN, into)
            return
        raw = start_and_end(part.data(), MAX_TEXT_BYTES)
        self._forwarded_bytes_left -= max(len(raw), _LEAST_BYTES_A_FORWARD)
        inner = self._splitter.split(raw)
        self._content.add_text(untagged(decode_words(inner.header("subject"))), into)
        self.read(inner, into)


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
