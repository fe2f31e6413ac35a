"""Gmail's Takeout: one mbox, in which each message's labels say what folder it was in."""

import re

from spamnb.mail.stamp import field_value
from spamnb.stores import names
from spamnb.stores.flags import top_fields
from spamnb.stores.marks import DELETED, DRAFT, Marks, Rule

_LONGEST_FIELD = 10_000
_LABEL = re.compile(r'\s*(?:"([^"]*)"|([^,]+))')  # each of: Inbox,"Bills, paid",Opened


def labels_of(raw: bytes) -> list[str] | None:
    """None if Gmail did not label the message."""
    value = field_value(top_fields(raw), b"X-Gmail-Labels")
    if value is None:
        return None
    text = value[:_LONGEST_FIELD].decode(errors="replace")
    if "=?" in text:
        from contextlib import suppress
        from email.policy import default

        with suppress(ValueError):
            text = str(default.header_factory("X-Gmail-Labels", text))
    return [quoted or plain for quoted, plain in _LABEL.findall(text)]


def by_labels(raw: bytes, rule: Rule) -> tuple[Rule, Marks]:
    """The rule of the folder that the message was in, and its marks."""
    labels = labels_of(raw)
    if labels is None:
        return rule, Marks("no Gmail labels")
    roles = set(map(names.gmail_role, labels))
    if any(names.is_skipped(names.levels(label), rule.skip) for label in labels):
        return rule, Marks("under a label named by --skip")
    if names.JUNK in roles:
        return rule._replace(label="spam"), Marks()
    if reason := _reason_to_leave_out(labels, roles):
        return rule, Marks(reason)
    if names.SENT in roles:
        return rule._replace(sent=True), Marks()
    unread = names.UNREAD in roles
    return rule._replace(label="ham", inbox=names.INBOX in roles), Marks(read=not unread)


def _reason_to_leave_out(labels: list[str], roles: set[str | None]) -> str | None:
    if names.TRASH in roles:
        return DELETED
    if names.DRAFTS in roles:
        return DRAFT
    if names.CHAT in roles:
        return "not mail"
    if names.INBOX in roles:
        # Gmail also calls mail sent that merely gives the user's address as its sender.
        return "sent to yourself" if names.SENT in roles else None
    if any(names.role(label) == names.JUNK or names.hints_at_junk(label) for label in labels):
        return "under a junk label of your own"
    return None
