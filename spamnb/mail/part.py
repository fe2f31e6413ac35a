"""One part of a message: its header, and where its content lies in the message's bytes."""

from collections.abc import Mapping

from spamnb.mail.charset import to_text
from spamnb.mail.fields import decode_words, split_fields
from spamnb.mail.limits import MAX_TEXT_BYTES, start_and_end
from spamnb.mail.parameters import parse_parameters
from spamnb.mail.transfer import transfer_readings

_MAX_FILENAME, _MAX_CHARSET = 1000, 40


class Part:
    """Nothing is copied or decoded until it is asked for. `mime` makes parts."""

    def __init__(self, header: str, raw: bytes, start: int, default_type: str = "") -> None:
        self.fields, self.stray_lines = split_fields(header)
        self.headers: dict[str, list[str]] = {}
        """Values by lower-case name, in the order that the names first appear."""
        for name, value in self.fields:
            self.headers.setdefault(name, []).append(value)
        content_type, self.parameters = self._content_type()
        self.content_type = content_type or default_type or "text/plain"
        self.is_multipart = content_type.startswith("multipart/")
        self.is_attached = False
        """Whether a reader must open it to see it."""
        filename = self.parameters.get("name", "")
        if "content-disposition" in self.headers:
            disposition, parameters = parse_parameters(self.header("content-disposition"))
            self.is_attached = disposition not in ("inline", "")
            filename = parameters.get("filename", filename)
        self.filename = filename and decode_words(filename[-_MAX_FILENAME:])
        self.raw, self.start, self.end = raw, start, len(raw)
        self.children: list[Part] = []
        self.depth = 0

    def header(self, name: str) -> str:
        """The first value of a field, by its lower-case name."""
        return self.headers.get(name, ("",))[0]

    @property
    def charset(self) -> str:
        declared = self.parameters.get("charset", "").strip("' ")[:_MAX_CHARSET]
        return declared.partition(" ")[0].lower()

    @property
    def size(self) -> int:
        """Bytes of content, before decoding."""
        return max(self.end - self.start, 0)

    def data(self) -> bytes:
        """The whole content, without its transfer encoding."""
        return self._decoded(self.raw[self.start : self.end])[-1]

    def texts(self) -> list[str]:
        """The text, and then any other that a mail program might make of damaged base64."""
        content = start_and_end(self.raw[self.start : self.end], MAX_TEXT_BYTES)
        return [self._as_text(data) for data in self._decoded(content)]

    def start_of_text(self, most_bytes: int) -> str:
        content = self.raw[self.start : min(self.end, self.start + most_bytes)]
        return self._as_text(self._decoded(content)[0])

    def _decoded(self, content: bytes) -> list[bytes]:
        encodings = self.headers.get("content-transfer-encoding", ())
        return transfer_readings(content, " ".join(encodings).lower())

    def _as_text(self, data: bytes) -> str:
        text = to_text(data, self.charset)
        if self.parameters.get("delsp", "").lower() == "yes":  # a line may break inside a word
            return text.replace(" \r\n", "").replace(" \n", "")
        return text

    def _content_type(self) -> tuple[str, Mapping[str, str]]:
        """Mail programs differ on which of several fields counts, so take one that shows most."""
        values = self.headers.get("content-type", [""])
        if len(values) == 1:
            return parse_parameters(values[0])
        return max(
            map(parse_parameters, (values[0], values[-1])),
            key=lambda found: [found[0].startswith(kind) for kind in ("multi", "text/h", "text")],
        )
