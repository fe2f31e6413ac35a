"""What the name of a mail folder, or of a Gmail label, says about the mail in it."""

INBOX, ARCHIVE, JUNK, TRASH, DRAFTS, SENT = "inbox", "archive", "junk", "trash", "drafts", "sent"
NEVER_LEARNED = (TRASH, DRAFTS, SENT)

_NAMES = {
    INBOX: "inbox|posteingang|boîte de réception|recibidos|bandeja de entrada|posta in arrivo",
    ARCHIVE: "archive|archives|archived|archiv|archivo|archivio|ham",
    JUNK: "junk|spam|junk mail|junk email|junk e-mail|junk-e-mail|bulk mail|spamverdacht"
    "|courrier indésirable|indésirables|correo no deseado|posta indesiderata",
    TRASH: "trash|bin|deleted|deleted items|deleted messages|papierkorb|corbeille|papelera|cestino",
    DRAFTS: "drafts|draft|templates|outbox|unsent messages|entwürfe|brouillons|borradores|bozze",
    SENT: "sent|sent items|sent mail|sent-mail|sent messages|gesendet|envoyés|enviados|inviati",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split("|")}
# Gmail's own labels are fewer: Junk or Templates is a label that the user made.
_GMAIL_NAMES = {
    INBOX: _NAMES[INBOX],
    JUNK: "spam",
    TRASH: "trash|bin|papierkorb|corbeille|papelera|cestino",
    DRAFTS: "drafts|draft|entwürfe|brouillons|borradores|bozze",
    SENT: "sent|gesendet|envoyés|enviados|inviati",
}
_GMAIL_ROLES = {name: role for role, names in _GMAIL_NAMES.items() for name in names.split("|")}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_MBOX = (".mbox", ".mbx")


def role(name: str) -> str | None:
    return _ROLES.get(stem(name))


def gmail_role(label: str) -> str | None:
    return _GMAIL_ROLES.get(label)


def stem(name: str) -> str:
    """`Ham.mbox.gz` and `Ham.sbd` are both `ham`."""
    return _without(_without(name.lower(), _COMPRESSED), (*_MBOX, ".sbd"))


def has_mbox_suffix(name: str) -> bool:
    return _without("." + name.lower(), _COMPRESSED).endswith(_MBOX)


def _without(name: str, suffixes: tuple[str, ...]) -> str:
    return name.rpartition(".")[0] if name.endswith(suffixes) else name
