"""Work out which folders under a path are ham and which are spam."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from spamnb.errors import BadInputError, MissingInputError
from spamnb.stores import formats, maildir, names, takeout
from spamnb.stores.files import files_in
from spamnb.stores.marks import Rule
from spamnb.stores.reading import read_whole
from spamnb.stores.roles import BY_SKIP, SENT_LABEL, UNLABELLED, folder_use
from spamnb.stores.store import Stored
from spamnb.stores.tree import (
    Kind,
    Mailbox,
    listing,
    mailbox_at,
    mailboxes_beside,
    mailboxes_under,
    stat_input,
)

BY_GMAIL_LABELS = "ham and spam"  # the label of a mailbox that holds both

_REMEDY = "name the mail with --ham PATH and --spam PATH"
_MESSAGES_TO_TELL_A_TAKEOUT = 20


def plan_corpus(
    path: str, classes: Sequence[str] = (), skip: Sequence[str] = (), needs_junk: bool = True
) -> list[Mailbox]:
    """Every folder under a path whose layout says what is spam, with what it is taken as."""
    if not stat.S_ISDIR(stat_input(path).st_mode):
        if plan := _plan_takeout(path, [mailbox_at(path)], skip):
            return plan
        raise BadInputError(f"{path} is one mailbox and does not say what is spam; {_REMEDY}")
    files, directories = listing(path)
    entries = files + directories
    if not entries:
        raise MissingInputError(f"{path} is empty; put mail in its ham and spam folders")
    if _is_dbox(path):
        raise BadInputError(f"{path} is {formats.DBOX}")
    labels = {name.lower(): name for name in classes}
    stems = set(map(names.stem, entries))
    indexed = any(name.endswith(".msf") for name in files)  # by Thunderbird
    if "ham" not in stems and not indexed:
        # Takeout names its files after Gmail's labels, and so may hold a Spam.mbox.
        mboxes = [os.path.join(path, name) for name in files if names.has_mbox_suffix(name)]
        if plan := _plan_takeout(path, list(map(mailbox_at, mboxes)), skip):
            return plan
    has_inbox = maildir.is_maildir(path) or any(
        names.is_role_name(name) and names.role(name) == names.INBOX for name in entries
    )
    if has_inbox and "ham" in stems and not indexed:
        raise BadInputError(f"{path} holds both an Inbox and a corpus's ham folder; {_REMEDY}")
    if has_inbox or ("ham" not in stems and _is_account_without_inbox(path, entries)):
        plan = list(_plan_account(path, labels, skip))
        if needs_junk and not classes and not _has_junk(plan):
            raise BadInputError(f"{path} has no Junk or Spam folder; {_REMEDY}")
        return plan
    labels = {"ham": "ham", "spam": "spam", **labels}
    if stems & labels.keys():
        return list(_plan_classes(path, labels, skip))
    raise BadInputError(f"{path} has neither ham and spam folders nor an Inbox; {_REMEDY}")


def plan_named(path: str, label: str, skip: Sequence[str] = ()) -> list[Mailbox]:
    """The folder that --ham, --spam or --unlabelled names, then those below it."""
    if os.path.isdir(path):
        if _is_dbox(path):
            raise BadInputError(f"{path} is {formats.DBOX}")
        found = list(mailboxes_under(path, _holds_an_inbox(path)))
    else:
        found = [mailbox_at(path)]
    if found[0].kind in (Kind.MAILDIR, Kind.MBOX):
        found += mailboxes_beside(path)
    in_account = label == "ham" and _is_account(path, found)
    plan = []
    for mailbox in found:
        if mailbox.lineage:
            plan.append(_below_named(path, mailbox, label, f"below --{label}", skip, in_account))
        else:
            plan.append(_taken(mailbox, label, f"named by --{label}", in_account))
    return plan


def _taken(mailbox: Mailbox, label: str | None, note: str, in_account: bool = False) -> Mailbox:
    is_class = label not in (SENT_LABEL, UNLABELLED)
    rule = Rule(label if is_class else None, in_account, sent=label == SENT_LABEL)
    return mailbox._replace(label=label, note=note, rule=rule)


def _passed_over(root: str, mailbox: Mailbox, skip: Sequence[str]) -> Mailbox | None:
    """The folder as left out, if it is so whatever its role."""
    if mailbox.hidden:
        return _taken(mailbox, None, "hidden folder")
    if skip and names.is_skipped(mailbox.lineage, skip, names.levels(os.path.abspath(root))):
        return _taken(mailbox, None, BY_SKIP)
    return None


def _plan_account(path: str, classes: Mapping[str, str], skip: Sequence[str]) -> Iterator[Mailbox]:
    for mailbox in mailboxes_under(path, in_account=True):
        if not mailbox.lineage and mailbox.kind is not Kind.MAILDIR:
            yield from _loose_mail(mailbox)
            continue
        mailbox = mailbox._replace(lineage=mailbox.lineage or (names.INBOX,))
        if left_out := _passed_over(path, mailbox, skip):
            yield left_out
            continue
        use = folder_use(mailbox.lineage, classes)
        mailbox = _taken(mailbox, use.label, use.note, in_account=True)
        if use.inbox:
            rule = mailbox.rule._replace(inbox=True, all_marked_read=_is_thunderbird_imap(mailbox))
            note = "inbox, without recent mail" if rule.all_marked_read else use.note
            mailbox = mailbox._replace(rule=rule, note=note)
        yield mailbox


def _plan_classes(path: str, labels: Mapping[str, str], skip: Sequence[str]) -> Iterator[Mailbox]:
    start = len(os.path.join(path, ""))
    for mailbox in mailboxes_under(path, mboxes_at_top=True):
        if not mailbox.lineage:
            yield from _loose_mail(mailbox)
            continue
        top, _, below = mailbox.name[start:].partition("/")
        label = labels.get(names.stem(top))
        if left_out := _passed_over(path, mailbox, skip):
            yield left_out
        elif label is None:
            yield _taken(mailbox, None, "not ham, spam or a --class")
        elif below:
            nested = mailbox._replace(lineage=mailbox.lineage[1:])
            yield _below_named(path, nested, label, f"below {label}", (), in_account=False)
        else:
            yield _taken(mailbox, label, "by its name")


def _loose_mail(top: Mailbox) -> Iterator[Mailbox]:
    """The directory that holds the folders is listed only if messages lie in it too."""
    heads = (formats.peek(file.path) for file in files_in(top, Counter()))
    if any(map(formats.is_mail, heads)):
        yield _taken(top, None, "messages outside any folder")


def _below_named(
    root: str, mailbox: Mailbox, label: str, note: str, skip: Sequence[str], in_account: bool
) -> Mailbox:
    """A folder shares the label of the one above it, unless its own name says otherwise."""
    if left_out := _passed_over(root, mailbox, skip):
        return left_out
    if label == UNLABELLED:
        return _taken(mailbox, label, note)
    roles = list(map(names.role, mailbox.lineage))
    for role in (names.TRASH, names.DRAFTS):
        if role in roles:
            return _taken(mailbox, None, f"{role} folder")
    if names.SENT in roles:
        sent = None if label == "spam" else SENT_LABEL
        return _taken(mailbox, sent, "sent folder", in_account)
    if label == "spam":
        if mailbox.subfolder and roles[-1] != names.JUNK:
            return _taken(mailbox, None, "inside a junk folder; add it with --spam or --ham")
    elif names.JUNK in roles:
        return _taken(mailbox, None, "junk folder; add it with --spam")
    elif (in_account or mailbox.subfolder) and not (use := folder_use(mailbox.lineage)).label:
        return _taken(mailbox, None, use.note)
    return _taken(mailbox, label, note, in_account)


def _has_junk(plan: list[Mailbox]) -> bool:
    return any(box.lineage and names.role(box.lineage[-1]) == names.JUNK for box in plan)


def _holds_an_inbox(path: str) -> bool:
    spellings = ("inbox", "Inbox", "INBOX")
    return any(os.path.exists(os.path.join(path, name)) for name in spellings)


def _is_account(path: str, found: list[Mailbox]) -> bool:
    """Whether a path is an Inbox, by its name or as a Maildir with a Junk inside."""
    named_inbox = names.role(os.path.basename(os.path.abspath(path))) == names.INBOX
    return named_inbox or (found[0].kind is Kind.MAILDIR and _has_junk(found))


def _is_account_without_inbox(path: str, entries: list[str]) -> bool:
    """Such as ~/mail, whose Inbox is in /var/mail. A corpus may have a `spam` too."""
    roles = {name: names.role(name) for name in entries}
    junk = [name for name, role in roles.items() if role == names.JUNK]
    if junk and {names.SENT, names.TRASH, names.DRAFTS, names.ARCHIVE} & set(roles.values()):
        return True
    return any(
        maildir.is_maildir(f"{path}/{name}")
        or ("." not in name and os.path.isfile(f"{path}/{name}"))
        for name in junk
    )


def _is_thunderbird_imap(inbox: Mailbox) -> bool:
    """Its local and POP folders spell it Inbox."""
    is_indexed = os.path.exists(inbox.name + ".msf")
    return "/ImapMail/" in inbox.address or (is_indexed and inbox.name.endswith("/INBOX"))


def _is_dbox(path: str) -> bool:
    signs = ("mailboxes/INBOX/dbox-Mails", "INBOX/dbox-Mails", "dbox-Mails")
    return any(os.path.isdir(os.path.join(path, sign)) for sign in signs)


def _plan_takeout(path: str, mboxes: list[Mailbox], skip: Sequence[str]) -> list[Mailbox]:
    """A plan for these files, if any of them came from Gmail's Takeout."""
    rule = Rule(in_account=True, takeout=True, skip=tuple(skip))
    plan = [
        mailbox._replace(label=BY_GMAIL_LABELS, note="by Gmail's labels", rule=rule)
        if any(islice(_gmail_labels(mailbox), _MESSAGES_TO_TELL_A_TAKEOUT))
        else _taken(mailbox, None, "no Gmail labels")
        for mailbox in mboxes
        if mailbox.kind is not Kind.PIPE  # looking would use it up
    ]
    labelled = [mailbox for mailbox in plan if mailbox.label]
    if not labelled:
        return []
    every_label = (label for box in labelled for labels in _gmail_labels(box) for label in labels)
    if names.INBOX not in map(names.gmail_role, every_label):
        raise BadInputError(
            f"{path} has no Gmail label that spamnb knows as the Inbox, so it cannot tell spam from "
            "ham; set Gmail's language to English and export all mail again, or export labels "
            f"one by one and {_REMEDY}"
        )
    return plan


def _gmail_labels(mailbox: Mailbox) -> Iterator[list[str]]:
    """Those of each message."""
    for file in files_in(mailbox, Counter()):
        for number, item in enumerate(read_whole(file)):
            if isinstance(item, Stored):
                yield takeout.labels_of(item.raw) or []
            elif item.refused and number == 0:
                raise BadInputError(f"{file.path}: {item.reason}")
