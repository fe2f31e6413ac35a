"""A message as its reader sees it: headers, text, links and attachments."""

import re
from contextlib import suppress
from functools import cached_property

from fast_mail_parser import PyLazyMimePart

from spamnb.errors import UnreadableMailError
from spamnb.mail.charset import to_text
from spamnb.mail.mime import TRANSFER_HEADER, encoded_content, forwarded_message, header, parse_tree
from spamnb.mail.subject import untagged
from spamnb.mail.transfer import decode_transfer

# Work on a message is bounded by these, whatever its size.
_MAX_PART_BYTES = 2 * 1024 * 1024
_MAX_WORK = 2 * _MAX_PART_BYTES  # in bytes of text, with parts and tags priced as below
_WORK_A_PART, _WORK_A_TAG = 4000, 100
_UNSHOWN_BYTES = 1024
_MAX_WORDED_FIELD = 1000
_MAX_FORWARDS = 5
_MAX_LISTED_PARTS = 50

_CHARSET = re.compile(r"charset\s*=[\s\"']*([^\s\"';]+)")
_ENCODED_WORD = r"=\?([\w-]+)[^?\s]{0,20}\?([BbQq])\?([^?]*)\?="
_META_CHARSET = rb"(?i)<meta[^<>]{1,200}charset=[\"']?([\w-]+)"


class Message:
    """The decoded content of one message. Raises UnreadableMailError past a limit."""

    def __init__(self, raw: bytes) -> None:
        root = _without_report(parse_tree(raw))
        self._raw = raw
        self.headers = _headers(root)
        """Values by lower-case name, in the order that the names first appear."""
        self.subject = untagged(self.header("subject"))
        self.texts: list[str] = []
        """What the reader sees, a string a part."""
        self.doubtful: list[str] = []
        """What a reader may or may not see. It may count towards spam, and never towards ham."""
        self.unshown: list[str] = []
        """Plain alternatives to the HTML that is shown."""
        self.links: list[str] = []
        self.images: list[str] = []
        self.parts: list[str] = []
        """Content types, in order."""
        self.charsets: list[str] = []
        self.filenames: list[str] = []
        self.size = 0
        """Bytes in the parts that were read, before decoding."""
        self.disguises: set[str] = set()
        self._work_left, self._forwards_left = _MAX_WORK, _MAX_FORWARDS
        self._read(root, self.headers)

    def header(self, name: str) -> str:
        return self.headers.get(name, ("",))[0]

    @cached_property
    def fields(self) -> list[tuple[str, str]]:
        """Lower-case names and unfolded values, in order, with encoded words as they were sent."""
        head = self._raw.replace(b"\r", b"").partition(b"\n\n")[0].decode(errors="replace")
        found = re.findall(r"(?m)^([^\s:]+)[ \t]*:[ \t]*(.*)", re.sub(r"\n[ \t]+", " ", head))
        return [(name.lower(), value) for name, value in found]

    @cached_property
    def sender(self) -> str:
        """The From address in lower case, or "" if there is none or more than one."""
        from spamnb.mail.addresses import only_address

        return only_address([value for name, value in self.fields if name == "from"])

    @cached_property
    def recipients(self) -> list[str]:
        """The To, Cc and Bcc addresses, in lower case."""
        from spamnb.mail.addresses import addresses

        values = [value for name, value in self.fields if name in ("to", "cc", "bcc")]
        return addresses(",".join(values))

    @cached_property
    def fails_dmarc(self) -> bool:
        """Whether the receiving side found that the From address is forged."""
        from spamnb.mail.authentication import fails_dmarc

        return fails_dmarc(self.fields)

    def _read(self, part: PyLazyMimePart, headers: dict[str, list[str]] | None = None) -> None:
        kind = part.content_type
        if len(self.parts) < _MAX_LISTED_PARTS:
            self.parts.append(kind.replace("x-kept-", ""))
            self.size += 0 if part.children else part.encoded_size or 0
            if part.filename:
                self.filenames.append(part.filename)
        # A bounce's copy of a header may hold any filter's verdict.
        if self._work_left <= 0 or kind.endswith("-headers"):
            return
        if kind == "multipart/alternative":
            self._read_alternatives(part.children)
        elif self._forwards_left and (forwarded := forwarded_message(part)):
            self._read_forwarded(forwarded)
        elif part.children:
            # Attachments last, so that they cannot crowd out the body.
            for child in sorted(part.children, key=lambda child: bool(child.filename)):
                self._read(child)
        elif kind.startswith(("text", "message/")) or "/" not in kind or _is_web_page(part):
            self._read_text(part, headers or _headers(part))

    def _read_text(self, part: PyLazyMimePart, headers: dict[str, list[str]]) -> None:
        text = self._decode(_start_and_end(encoded_content(part)), headers)
        if not text or text.isspace():
            return
        self._work_left -= _WORK_A_PART + len(text)
        if _is_web_page(part) or text[:200].lstrip()[:5].lower() in ("<html", "<!doc"):
            self._read_html(text)
        else:
            self.texts.append(text)

    def _read_alternatives(self, parts: list[PyLazyMimePart]) -> None:
        """Readers show the richest alternative, so a plain decoy beside it says nothing."""
        plain = [part for part in parts if part.content_type == "text/plain"]
        shown = len(self.texts) + len(self.images)
        rich = [part for part in parts if part.content_type.startswith(("text/html", "multipart/"))]
        for part in rich[-1:]:
            self._read(part)
        if len(self.texts) + len(self.images) > shown:
            self.unshown += [
                self._decode(encoded_content(part)[:_UNSHOWN_BYTES], _headers(part))
                for part in plain[:1]
            ]
        else:
            for part in plain or [part for part in parts if part not in rich]:
                self._read(part)

    def _read_forwarded(self, raw: bytes) -> None:
        self._forwards_left -= 1
        with suppress(UnreadableMailError):  # the message around it can still be judged
            inner = parse_tree(_start_and_end(raw))
            headers = _headers(inner)
            self.texts += map(untagged, headers.get("subject", [])[:1])
            self._read(inner, headers)

    def _read_html(self, source: str) -> None:
        from spamnb.mail.html.page import read_page  # the parser is slow to import

        page = read_page(source)
        self._work_left -= _WORK_A_TAG * page.tags
        self.texts += page.texts
        self.links += page.links
        self.images += page.images
        self.disguises |= page.disguises

    def _decode(self, content: bytes, headers: dict[str, list[str]]) -> str:
        content_type = headers.get("content-type", [""])[0].lower()
        declared = _CHARSET.search(content_type)
        charset = declared[1] if declared else ""
        if charset and charset not in self.charsets:
            self.charsets.append(charset)
        content = decode_transfer(content, headers.get(TRANSFER_HEADER, [""])[0].lower())
        if not charset and not content.isascii():
            meta = re.search(_META_CHARSET, content[:2048])
            charset = meta[1].decode().lower() if meta else ""
        text = to_text(content, charset)
        if "delsp=yes" in content_type.replace('"', ""):  # a line may then break inside a word
            return text.replace(" \r\n", "").replace(" \n", "")
        return text


def _is_web_page(part: PyLazyMimePart) -> bool:
    is_html = part.content_type.startswith("text/html")
    return is_html or part.filename.lower().endswith((".htm", ".html"))


def _start_and_end(content: bytes) -> bytes:
    """Huge content without its middle, cut between lines or else between groups of base64."""
    if len(content) <= _MAX_PART_BYTES:
        return content
    half = _MAX_PART_BYTES // 2
    end = (len(content) - half) // 4 * 4
    stop = content.rfind(b"\n", half - 1000, half) + 1 or half
    resume = content.find(b"\n", end, end + 1000) + 1 or end
    return content[:stop] + content[resume:]


def _without_report(root: PyLazyMimePart) -> PyLazyMimePart:
    """SpamAssassin can wrap spam in a report of its verdict; the message is the attachment."""
    for part in root.children[1:2]:
        if (
            part.content_type.startswith("message/")
            and "x-spam-type=original" in header(part, "content-type")
            and header(root, "x-spam-checker-version")
            and (original := forwarded_message(part))
        ):
            return parse_tree(original)
    return root


def _headers(part: PyLazyMimePart) -> dict[str, list[str]]:
    found_as = part.headers
    headers = dict(zip(map(str.rstrip, map(str.lower, found_as)), found_as.values(), strict=True))
    if len(headers) < len(found_as):  # one name in several spellings
        headers = {}
        for name, values in found_as.items():
            headers.setdefault(name.lower().rstrip(), []).extend(values)
    for name in ("subject", "from"):
        # The parser leaves encoded words that touch other text, lack padding or name a charset
        # oddly. Mail programs show them.
        if (found := headers.get(name)) and "=?" in found[0]:
            found[0] = re.sub(_ENCODED_WORD, _decode_word, found[0][:_MAX_WORDED_FIELD])
    return headers


def _decode_word(word: re.Match[str]) -> str:
    charset, letter, text = word.groups()
    encoding = "base64" if letter in "Bb" else "quoted-printable"
    return to_text(decode_transfer(text.replace("_", " ").encode(), encoding), charset.lower())
