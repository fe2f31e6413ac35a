"""Work out which folders under a path are ham and which are spam."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from spamnb.errors import BadInputError, MissingInputError
from spamnb.stores import formats, maildir, names
from spamnb.stores.files import files_in
from spamnb.stores.marks import Rule
from spamnb.stores.roles import BY_SKIP, UNLABELLED, Use, folder_use, use_below
from spamnb.stores.takeout_layout import is_takeout, plan_takeout
from spamnb.stores.tree import (
    Kind,
    Mailbox,
    listing,
    mailbox_at,
    mailboxes_beside,
    mailboxes_under,
    stat_input,
)

_REMEDY = "name the mail with --ham PATH and --spam PATH"


def plan_corpus(
    path: str, classes: Sequence[str] = (), skip: Sequence[str] = (), needs_junk: bool = True
) -> list[Mailbox]:
    """Every folder under a path whose layout says what is spam, with what it is taken as."""
    if stat.S_ISDIR(stat_input(path).st_mode):
        return _plan_directory(path, {name.lower(): name for name in classes}, skip, needs_junk)
    if is_takeout(mailbox := mailbox_at(path)):
        return plan_takeout(path, [mailbox], skip)
    raise BadInputError(f"{path} is one mailbox and does not say what is spam; {_REMEDY}")


def plan_named(path: str, label: str, skip: Sequence[str] = ()) -> list[Mailbox]:
    """The folder that --ham, --spam or --unlabelled names, then those below it."""
    if os.path.isdir(path):
        _refuse_dbox(path)
        spellings = ("inbox", "Inbox", "INBOX")
        holds_inbox = any(os.path.exists(os.path.join(path, name)) for name in spellings)
        found = list(mailboxes_under(path, in_account=holds_inbox))
    else:
        holds_inbox, found = False, [mailbox_at(path)]
    if found[0].kind in (Kind.MAILDIR, Kind.MBOX):
        found += mailboxes_beside(path)
    in_account = label == "ham" and (
        names.role(os.path.basename(os.path.abspath(path))) == names.INBOX
        or ((holds_inbox or found[0].kind is Kind.MAILDIR) and _has_junk(found))
    )
    plan = []
    for mailbox in found:
        if not mailbox.lineage:
            use = Use(label, f"named by --{label}")
        elif label == UNLABELLED:
            use = _passed_over(path, mailbox, skip) or Use(label, f"below --{label}")
        else:
            use = _passed_over(path, mailbox, skip) or use_below(
                Use(label, f"below --{label}"), mailbox.lineage, in_account, mailbox.subfolder
            )
        taken = _taken(mailbox, use, in_account)
        plan.append(taken._replace(rule=Rule()) if label == UNLABELLED else taken)
    return plan


def _plan_directory(
    path: str, classes: Mapping[str, str], skip: Sequence[str], needs_junk: bool
) -> list[Mailbox]:
    files, directories = listing(path)
    entries = files + directories
    if not entries:
        raise MissingInputError(f"{path} is empty; put mail in its ham and spam folders")
    _refuse_dbox(path)
    stems = set(map(names.stem, entries))
    is_thunderbird = any(name.endswith(".msf") for name in files)
    inboxes = [name for name in entries if names.is_role_name(name, names.INBOX)]
    has_inbox = maildir.is_maildir(path) or bool(inboxes)
    # Takeout names its files after Gmail's labels, and so may hold an Inbox.mbox and a Spam.mbox.
    if "ham" not in stems and not is_thunderbird and _holds_takeout(path, files, inboxes):
        found = mailboxes_under(path, mboxes_at_top=True)
        return plan_takeout(path, [mailbox for mailbox in found if mailbox.lineage], skip)
    if has_inbox and "ham" in stems and not is_thunderbird:
        raise BadInputError(f"{path} holds both an Inbox and a corpus's ham folder; {_REMEDY}")
    if has_inbox or ("ham" not in stems and _is_account_without_inbox(path, entries)):
        plan = list(_plan_account(path, classes, skip))
        if needs_junk and not classes and not _has_junk(plan):
            raise BadInputError(f"{path} has no Junk or Spam folder; {_REMEDY}")
        return plan
    labels = {"ham": "ham", "spam": "spam", **classes}
    if stems & labels.keys():
        return list(_plan_classes(path, labels, skip))
    raise BadInputError(f"{path} has neither ham and spam folders nor an Inbox; {_REMEDY}")


def _taken(mailbox: Mailbox, use: Use, in_account: bool = False) -> Mailbox:
    all_marked_read = use.inbox and _is_thunderbird_imap(mailbox)
    rule = Rule(None if use.sent else use.label, in_account, use.sent, use.inbox, all_marked_read)
    note = "inbox, without recent mail" if all_marked_read else use.note
    return mailbox._replace(label=use.label, note=note, rule=rule)


def _passed_over(root: str, mailbox: Mailbox, skip: Sequence[str]) -> Use | None:
    """Why a folder is left out whatever its role, if it is."""
    if mailbox.hidden:
        return Use(None, "hidden folder")
    if skip and names.is_skipped(mailbox.lineage, skip, names.levels(os.path.abspath(root))):
        return Use(None, BY_SKIP)
    return None


def _plan_account(path: str, classes: Mapping[str, str], skip: Sequence[str]) -> Iterator[Mailbox]:
    for mailbox in mailboxes_under(path, in_account=True):
        if not mailbox.lineage and mailbox.kind is not Kind.MAILDIR:
            yield from _loose_mail(mailbox)
            continue
        mailbox = mailbox._replace(lineage=mailbox.lineage or (names.INBOX,))
        use = _passed_over(path, mailbox, skip) or folder_use(mailbox.lineage, classes)
        if use.label == "ham" and names.has_mbox_suffix(mailbox.name) and is_takeout(mailbox):
            use = Use(None, "a Gmail Takeout, which holds spam too; name it by itself")
        yield _taken(mailbox, use, in_account=True)


def _plan_classes(path: str, labels: Mapping[str, str], skip: Sequence[str]) -> Iterator[Mailbox]:
    for mailbox in mailboxes_under(path, mboxes_at_top=True):
        if not mailbox.lineage:
            yield from _loose_mail(mailbox)
            continue
        top, _, below = os.path.relpath(mailbox.name, path).partition("/")
        label = labels.get(names.stem(top))
        if label is None:
            use = Use(None, "not ham, spam or a --class; add it with --ham or --spam")
        elif below:
            use = use_below(
                Use(label, f"below {top}"), mailbox.lineage[1:], False, mailbox.subfolder
            )
        else:
            use = Use(label, "by its name")
        yield _taken(mailbox, _passed_over(path, mailbox, skip) or use)


def _loose_mail(top: Mailbox) -> Iterator[Mailbox]:
    """The directory that holds the folders is listed only if messages lie in it too."""
    heads = (formats.peek(file.path) for file in files_in(top, Counter()))
    if any(map(formats.is_mail, heads)):
        yield _taken(top, Use(None, "messages outside any folder"))


def _holds_takeout(path: str, files: list[str], inboxes: list[str]) -> bool:
    if maildir.is_maildir(path) or not all(map(names.has_mbox_suffix, inboxes)):
        return False
    mboxes = (os.path.join(path, name) for name in files if names.has_mbox_suffix(name))
    return any(is_takeout(mailbox_at(mbox)) for mbox in mboxes if os.path.isfile(mbox))


def _has_junk(plan: list[Mailbox]) -> bool:
    return any(box.lineage and names.role(box.lineage[-1]) == names.JUNK for box in plan)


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
    return "/ImapMail/" in inbox.address or (is_indexed and os.path.basename(inbox.name) == "INBOX")


def _refuse_dbox(path: str) -> None:
    signs = ("mailboxes/INBOX/dbox-Mails", "INBOX/dbox-Mails", "dbox-Mails")
    if any(os.path.isdir(os.path.join(path, sign)) for sign in signs):
        raise BadInputError(f"{path} is {formats.DBOX}")
