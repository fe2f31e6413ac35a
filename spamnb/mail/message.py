"""A message as its reader sees it: headers, text, links and attachments."""

from functools import cached_property

from spamnb.mail.authentication import fails_dmarc
from spamnb.mail.body import read_body
from spamnb.mail.content import Content
from spamnb.mail.fields import decode_words
from spamnb.mail.mime import Splitter
from spamnb.mail.subject import untagged
from spamnb.mail.wrapper import wrapped_original

_SHOWN_FIELDS = ("subject", "from", "to", "cc", "reply-to", "sender", "organization", "list-id")
_LONG_SUBJECT = 500


class Message(Content):
    """The decoded content of one message. Raises UnreadableMailError if it is too large."""

    def __init__(self, raw: bytes, *, shown_only: bool = False) -> None:
        """`shown_only` spares the work on doubtful and hidden text, which is never learned."""
        splitter = Splitter()
        root = splitter.split(raw)
        if original := wrapped_original(root):
            root = splitter.split(original)
        super().__init__(shown_only)
        read_body(root, splitter, self)
        self.fields = root.fields
        """Lower-case names and unfolded values, in order, with encoded words as they were sent."""
        self.headers = root.headers
        """Values by lower-case name, in the order that the names first appear."""
        for name in _SHOWN_FIELDS:
            values = self.headers.get(name)
            if values and ("=?" in values[0] or not values[0].isascii()):
                values[0] = self._as_shown(values[0])
        subject = self.header("subject")
        if len(subject) > _LONG_SUBJECT:  # white space must not push its words past the cut
            subject = " ".join(subject.split(None, _LONG_SUBJECT))
        self.subject = untagged(subject)
        # Of several subjects, some mail programs show the last.
        self.doubtful += map(self._as_shown, self.headers.get("subject", [])[1:][-1:])

    def header(self, name: str) -> str:
        return self.headers.get(name, ("",))[0]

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
        return fails_dmarc(self.fields)

    def _as_shown(self, value: str) -> str:
        return self.as_displayed(decode_words(value)).strip()
