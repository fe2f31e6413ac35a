"""What the user has said of a message or of its sender, which outweighs its tokens.

Each ruling is a row of the tables, under a name with a space, which no real token has.
"""

from collections.abc import Collection, Mapping, Sequence

from spamnb.features.keys import token_key
from spamnb.mail.links import plain_host
from spamnb.mail.message import Message
from spamnb.scoring.facts import Facts
from spamnb.scoring.tables import Tables
from spamnb.scoring.verdict import HAM, SPAM

ALLOWED, BLOCKED = "allowed-sender", "blocked-sender"
# What a sender's row holds. An overlay ends an entry with 0.
LISTED = {None: 0, HAM: 1, SPAM: 2}
_LONGEST_DOMAIN = 253


class Ruling:
    __slots__ = ("description", "label", "reason")

    def __init__(self, label: str | None, description: str, reason: str = "") -> None:
        self.label = label
        """The verdict that it requires, or None if it only counts towards ham."""
        self.description = description
        self.reason = reason
        """For the header."""


CORRESPONDENT = Ruling(None, "you have written to this sender")


class Rulings:
    """All of a model's, on their way from the ledger to the tables."""

    def __init__(
        self,
        corrections: Mapping[bytes, str] = {},
        senders: Mapping[str, str] = {},
        correspondents: Collection[int] = (),
    ) -> None:
        """Labels by digest, labels by address or @domain, and each `correspondent_key`."""
        self.corrections, self._senders, self._correspondents = corrections, senders, correspondents
        self.sender_count = len(senders) + len(correspondents)

    def rows(self, classes: Sequence[str]) -> dict[int, int]:
        """The number that each key's row holds."""
        return (
            {correction_key(d): classes.index(label) for d, label in self.corrections.items()}
            | {sender_key(entry): LISTED[label] for entry, label in self._senders.items()}
            | dict.fromkeys(self._correspondents, 1)
        )


def correction_key(digest: bytes) -> int:
    """Its row holds the number of the message's class."""
    return token_key(b"corrected " + digest)


def sender_key(entry: str) -> int:
    return token_key(b"sender " + _one_spelling(entry))


def correspondent_key(address: str) -> int:
    return token_key(b"correspondent " + _one_spelling(address))


def find_ruling(
    sources: Sequence[Tables], facts: Facts, raw: bytes, message: Message
) -> Ruling | None:
    """The most particular: on this message, on its sender's address, then on the domain."""
    if facts.corrections:
        from spamnb.mail.identity import digest

        if label := corrected_label(sources, facts, digest(raw)):
            return Ruling(label, "your correction")
    if not facts.senders or not (sender := message.sender):
        return None
    for entry in _entries_for(sender):
        listed = _number(sources, sender_key(entry))
        if listed == LISTED[SPAM]:
            return Ruling(SPAM, "a blocked sender", BLOCKED)
        if listed == LISTED[HAM] and not message.fails_dmarc:
            return Ruling(HAM, "an allowed sender", ALLOWED)
    if _number(sources, correspondent_key(sender)) and not _claims_to_be_the_user(message):
        return None if message.fails_dmarc else CORRESPONDENT
    return None


def corrected_label(sources: Sequence[Tables], facts: Facts, digest: bytes) -> str | None:
    number = _number(sources, correction_key(digest))
    return None if number is None else facts.classes[number]


def _claims_to_be_the_user(message: Message) -> bool:
    """Spam does, and the user may have written to an address of their own that they never send from."""
    from spamnb.mail.addresses import addresses

    delivered_to = addresses(message.header("delivered-to")) + addresses(
        message.header("x-original-to")
    )
    return (
        message.sender in delivered_to
        if delivered_to
        else {*message.recipients} == {message.sender}
    )


def _one_spelling(address: str) -> bytes:
    """A domain outside ASCII may be written in letters or in punycode."""
    name, _, domain = address.rpartition("@")
    if not domain.isascii() or "xn--" in domain:
        domain = plain_host(domain)
    return f"{name}@{domain}".encode(errors="replace")


def _entries_for(address: str) -> list[str]:
    """a@mail.example.com gives itself, @mail.example.com, @example.com and @com."""
    labels = address.rpartition("@")[2][-_LONGEST_DOMAIN:].split(".")
    return [address, *("@" + ".".join(labels[start:]) for start in range(len(labels)))]


def _number(sources: Sequence[Tables], key: int) -> int | None:
    for tables in sources:
        if row := tables.row_at(key):
            return int(row[0])
    return None
