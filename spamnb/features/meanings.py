"""What each token stands for, in plain words, and which kind of evidence it is."""

import re

KINDS = TEXT, SUBJECT, SENDER, ROUTE, LINKS, FORM = (
    "text",
    "subject",
    "sender",
    "route",
    "links",
    "form",
)
OTHER = "other"

# By kind, then by prefix. {} is the rest of the token.
_MEANINGS = {
    TEXT: {
        "shape": "a word of the text has {}",
        "words": "the number of words in the text",
        "capitals-per-100-words": "the number of capitals in 100 words",
        "digits-per-100-words": "the number of digits in 100 words",
        "exclamations": "the number of exclamation marks",
    },
    SUBJECT: {
        "subject": "in the subject",
        "subject-shape": "a word of the subject has {}",
        "subject-length": "the number of characters in the subject",
    },
    SENDER: {
        "from": "in the sender's name or address",
        "from-tld": "the sender's domain ends in .{}",
        "reply-to": "in the address for replies",
        "sender": "in the address that sent it for the author",
        "organization": "in the sender's organization",
        "list-id": "in the mailing list's name",
        "message-id": "in the host that named the message",
        "same-domain": "the sender's domain is also in the {}",
        "other-domain": "the sender's domain is not in the {}",
        "domain-in-name": "whether the sender's name fits its domain",
        "domain-in-text": "whether the text names the sender's domain",
        "domain-in-footer": "whether the end of the text names the sender's domain",
        "domain-as-word": "whether the sender's domain is a word of the text",
        "domain-in-name-and-text": "whether the sender's name, and the text, fit its domain",
        "mailbox-form": "the capitals, digits and marks before the sender's @",
        "host-form": "the capitals, digits and marks after the sender's @",
        "host-labels": "the number of parts after the sender's @",
        "domain-length": "the number of letters in the sender's domain",
        "domain-in-subject": "whether the subject names the sender's domain",
        "dkim-form": "how the sender's server signs its mail",
        "zone": "in the sender's time zone",
    },
    ROUTE: {
        "received": "in a relay's note of passing it on",
        "hops": "the number of relays that passed it on",
        "auth": "the result of a server's check for a forged sender",
        "to": "in the recipients' names or addresses",
        "recipients": "the number of recipients",
    },
    LINKS: {
        "url": "in the host of a link or an image",
        "link-word": "in a link or an image's address, outside its host",
        "name-in-links": "whether a link or an image has the sender's name",
        "links": "the number of links",
    },
    FORM: {
        "order": "two header fields come in this order",
        "date-form": "how the date is written",
        "message-id-form": "the punctuation and length of the message's identifier",
        "part": "it has a part of this type",
        "charset": "a part has this character set",
        "attachment": "in an attachment's name",
        "attachments": "the number of attachments",
        "images": "the number of images",
        "size": "its size in bytes",
        "disguise": "a trick that hides words from filters",
        "x-mailer": "in the sending program's name",
        "user-agent": "in the sending program's name",
        "x-mimeole": "in the sending program's version",
        "mime-version": "in the version of the mail format",
        "content-language": "in the language that it declares",
        "auto-submitted": "it says that a program wrote it",
        "precedence": "it is marked as bulk or list mail",
        "x-priority": "in the priority that it claims",
        "x-msmail-priority": "in the priority that it claims",
        "importance": "in the priority that it claims",
        "in-reply-to": "in the host of the message that it answers",
        # Only the methods that read measurements have these.
        "hour": "the hour at which it was sent",
        "html": "1 if it has HTML",
        "reply": "1 if it is a reply",
    },
}
_KIND_OF_PREFIX = {prefix: kind for kind, known in _MEANINGS.items() for prefix in known}


def kind_of(token: str) -> str:
    """One of KINDS. What stands in brackets is no token, and is OTHER."""
    if token.startswith("("):
        return OTHER
    prefix, _ = _parts(token)
    return _KIND_OF_PREFIX.get(prefix, FORM) if prefix else TEXT


def meaning_of(token: str) -> str:
    """Empty for a word of the text, which speaks for itself."""
    prefix, rest = _parts(token)
    if prefix not in _KIND_OF_PREFIX:
        return ""
    detail = _shape_in_words(rest) if prefix.endswith("shape") else rest
    return _MEANINGS[_KIND_OF_PREFIX[prefix]][prefix].format(detail)


def _parts(token: str) -> tuple[str, str]:
    """The prefix, if there is one, and the rest: of `url:shop`, or of a measurement's `links=3`."""
    *prefix, rest = re.split("[:=]", token, maxsplit=1)
    return "".join(prefix), rest


def _shape_in_words(shape: str) -> str:
    """`$000` is `"$" then 3 digits`."""
    nouns = {"A": "capital", "0": "digit"}
    return " then ".join(
        f"{len(run)} {nouns[run[0]]}{'s' if len(run) > 1 else ''}"
        if run[0] in nouns
        else f'"{run}"'
        for run in re.findall("A+|0+|[^A0]+", shape)
    )
