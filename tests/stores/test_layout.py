import gzip

import pytest

from spamnb.errors import BadInputError, MissingInputError, UsageError
from spamnb.stores.sources import Sources
from tests.stores.accounts import build, emlx, entry, learned, listed, maildirs, standings, store_of


def test_corpus(tmp_path):
    files = {"HAM/new/1": "a", "HAM/cur/2:2,": "b", "News/1": "n", "README": b"notes"}
    build(tmp_path, {**files, "Spam.mbox.gz": gzip.compress(entry("c") + entry("d"))})
    assert learned(tmp_path) == {"ham": "a b", "spam": "c d"}
    assert listed(tmp_path) == {"HAM": "ham", "News": None, "Spam.mbox.gz": "spam"}
    assert learned(tmp_path, classes=["news"])["news"] == "n"
    with pytest.raises(MissingInputError, match="bills"):
        Sources([str(tmp_path)]).store(["bills"])


def test_corpus_of_one_class(tmp_path):
    assert learned(build(tmp_path, {"spam/a.eml": "a"})) == {"spam": "a"}


@pytest.mark.parametrize("style", [".{}", ".INBOX.{}", "{}"])
def test_maildir(tmp_path, style):
    folders = {"JUNK": "j", "Archive": "b", "Trash": "x", "Sent": "s", "Drafts": "x", "Work": "w"}
    folders["Courrier ind&AOk-sirable"] = "k"
    files = {f"{style.format(name)}/cur/1:2,": word for name, word in folders.items()}
    files |= {"cur/1:2,S": "a", "cur/2:2,": "x", "new/3": "x"}
    files |= {".Archive.2021/cur/1": "c", ".Trash.Junk/cur/1": "x", ".Junk.Keep/cur/1": "x"}
    assert learned(build(tmp_path, files)) == {"ham": "a b c w", "spam": "j k", "sent": "s"}


def test_thunderbird(tmp_path):
    statuses = {"a": "0001", "unread": "0000", "moved": "0009"}
    files = {
        "Inbox": b"".join(entry(w, f"X-Mozilla-Status: {s}") for w, s in statuses.items()),
        "Inbox.msf": b"// <mdb>",
        "Archives": b"",
        "Archives.sbd/2021": entry("b") + entry("c"),
        "[Gmail].sbd/Spam": entry("j", "X-Mozilla-Status: 0000"),
        "[Gmail].sbd/All Mail": "x",
        "Trash.sbd/Archives": "x",
    }
    assert learned(build(tmp_path, files)) == {"ham": "a b c", "spam": "j"}


def test_thunderbirds_maildir_keeps_its_flags_in_the_header(tmp_path):
    files = {f"INBOX/cur/{n}.eml": entry(n, f"X-Mozilla-Status: 000{n}") for n in (0, 1)}
    assert learned(build(tmp_path, {**files, "Junk/cur/a": "j"})) == {"ham": "1", "spam": "j"}


def test_mh(tmp_path):
    files = {f"inbox/{n}": str(n) for n in range(1, 6)}
    files |= {"inbox/.mh_sequences": b"cur: 1\nunseen: 2-3 5\n", "inbox/spam/1": "j"}
    assert learned(build(tmp_path, files)) == {"ham": "1 4", "spam": "j"}


def test_apple_mail(tmp_path):
    files = {
        "INBOX.mbox/U/Data/Messages/1.emlx": emlx("a"),
        "INBOX.mbox/U/Data/Messages/2.emlx": emlx("unread", 0),
        "INBOX.mbox/U/Data/Attachments/1/2/forwarded.eml": "x",
        "INBOX.mbox/Receipts.mbox/U/Data/Messages/3.emlx": emlx("b"),
        "INBOX.mbox/Junk.mbox/U/Data/Messages/4.emlx": emlx("j", 0),
    }
    assert learned(build(tmp_path, files)) == {"ham": "a b", "spam": "j"}
    assert list(listed(tmp_path)) == [
        "INBOX.mbox",
        "INBOX.mbox/Junk.mbox",
        "INBOX.mbox/Receipts.mbox",
    ]


def test_takeout(tmp_path):
    labels = [
        ("a", "Inbox,Opened"),
        ("b", "Archived,Unread"),
        ("c", 'Inbox,"Not,Spam"'),
        ("d", "Inbox,Opened,Junk"),
        ("e", "Archived,Templates"),
        ("x", "Archived,Junk"),
        ("s", "Archived,Sent"),
        ("j", "Unread,\n Spam"),
        ("k", "=?UTF-8?Q?Spam,Ge=C3=B6ffnet?="),
        *(("x", label) for label in ("Inbox,Unread", "Trash", "Sent,Inbox", "Drafts", "Chat")),
    ]
    data = b"".join(entry(word, f"X-Gmail-Labels: {label}") for word, label in labels)
    build(tmp_path, {"All mail.mbox": data})
    expected = {"ham": "a b c d e", "spam": "j k", "sent": "s"}
    assert learned(tmp_path) == learned(tmp_path / "All mail.mbox") == expected


@pytest.mark.parametrize(
    ("paths", "target", "cause"),
    [
        ("a.eml", "", "neither"),
        ("one/Inbox two/Inbox", "", "neither"),
        ("cur/1", "", "no Junk"),
        ("ham/1 Inbox/1 spam/1", "", "both"),
        ("a.mbox", "a.mbox", "one mailbox"),
    ],
)
def test_ambiguous_layout(tmp_path, paths, target, cause):
    build(tmp_path, dict.fromkeys(paths.split(), "a"))
    with pytest.raises(BadInputError, match=cause):
        listed(tmp_path / target)


@pytest.mark.parametrize("name", ["", "nope"])
def test_empty_or_missing(tmp_path, name):
    with pytest.raises(MissingInputError):
        listed(tmp_path / name)


def test_own_folders_are_ham_at_any_depth(tmp_path):
    folders = {"Inbox": "a", "Work": "b", "Work/2021/Bills": "c", "Work/Junk": "j", "Not spam": "d"}
    folders |= {"Work/Trash": "x", "Trash/Work": "x", "Old spam": "x", "LearnAsJunk": "x"}
    assert learned(maildirs(tmp_path, folders)) == {"ham": "a b c d", "spam": "j"}


def test_names_joined_by_dots(tmp_path):
    folders = {"INBOX": "a", "INBOX.Lists.Python": "b", "[Gmail].Spam": "j", "INBOX.Sent": "s"}
    folders |= {"[Gmail].Bin": "x", "[Gmail].All Mail": "x", "[Gmail].Starred": "x"}
    assert learned(maildirs(tmp_path, folders)) == {"ham": "a b", "spam": "j", "sent": "s"}


@pytest.mark.parametrize("inbox", [{}, {"inbox": "a"}])
def test_folder_of_mbox_files(tmp_path, inbox):
    log = b"From a Mon Jan  3 10:00:00 2022\n Subject: x\n  Folder: spam\t12\n"
    files = {"spam": "j", "work": "b", "lists/python": "c", "sent-mail-jan-2021": "s", "log": log}
    build(tmp_path, {**inbox, **files, "trash": "x"})
    ham = " ".join([*inbox.values(), "b c"])
    assert learned(tmp_path) == {"ham": ham, "spam": "j", "sent": "s"}
    assert listed(tmp_path).keys() == {*inbox, *files, "trash", "lists"} - {"log"}


def test_a_corpus_lists_what_it_leaves_out(tmp_path):
    build(tmp_path, {"ham": "a", "spam": "j", "work": "x", "README": b"notes", "a.eml": b"To: a"})
    assert listed(tmp_path) == {".": None, "ham": "ham", "spam": "spam", "work": None}


def test_other_folders_of_a_corpus_without_ham_are_not_guessed(tmp_path):
    assert learned(build(tmp_path, {"spam/a.eml": "j", "more/a.eml": "x"})) == {"spam": "j"}


def test_junk_and_trash_do_not_take_their_parents_label(tmp_path):
    build(tmp_path, {"a.eml": "a", "Junk/b": "j", "Gelöschte Elemente/c": "x", "work/d": "b"})
    assert learned(ham=[tmp_path]) == {"ham": "a b"}
    assert learned(spam=[tmp_path]) == {"spam": "a b j"}
    assert learned(unlabelled=[tmp_path]) == {None: "a b j x"}


def test_ham_takes_nested_folders_and_names_the_rest(tmp_path):
    maildirs(tmp_path, {".": "a", ".Work": "b", ".Work.2021": "c", ".Junk": "j", ".Junk.Keep": "x"})
    own = {".Work": "ham", ".Work.2021": "ham"}
    assert listed(tmp_path, ham=[tmp_path]) == {".": "ham", ".Junk": None, ".Junk.Keep": None} | own
    assert listed(tmp_path, ham=[tmp_path / ".Work"]) == own
    assert listed(tmp_path, spam=[tmp_path / ".Junk"]) == {".Junk": "spam", ".Junk.Keep": None}
    assert standings(ham=[tmp_path])["a"].in_account
    assert not standings(ham=[tmp_path / ".Work"])["b"].in_account


def test_ham_takes_thunderbirds_subfolders(tmp_path):
    build(tmp_path, {"Work": "a", "Work.msf": b"", "Work.sbd/2021": "b", "Work.sbd/Trash": "x"})
    assert learned(ham=[tmp_path / "Work"]) == {"ham": "a b"}


def test_a_named_folder_is_listed_once_as_it_was_named(tmp_path):
    maildirs(tmp_path, {".": "a", ".Nasty": "j", ".Nasty.2021": "x", ".Trash": "b"})
    named = {"spam": [tmp_path / ".Nasty"], "ham": [tmp_path / ".Trash"]}
    assert learned(tmp_path, **named) == {"ham": "a b", "spam": "j"}
    assert len(store_of(tmp_path, tmp_path, **named).folders()) == 4
    with pytest.raises(UsageError, match="choose one"):
        store_of(spam=[tmp_path], ham=[tmp_path])


def test_files_named_singly_are_one_folder_for_each_label(tmp_path):
    build(tmp_path, {f"cur/{n}:2,": str(n) for n in range(4)})
    files = sorted((tmp_path / "cur").iterdir())
    assert len(store_of(spam=files[:2], ham=files[2:]).folders()) == 2
    assert learned(spam=files[:2], ham=files[2:]) == {"spam": "0 1", "ham": "2 3"}


@pytest.mark.parametrize("name", ["lists", "Lists/Python", ".Lists.Python", "python", "{}/.Lists"])
def test_skip(tmp_path, name):
    maildirs(tmp_path, {".": "a", ".Junk": "j", ".Lists.Python": "x", ".Lists.Python.Dev": "y"})
    assert learned(tmp_path, skip=[name.format(tmp_path)]) == {"ham": "a", "spam": "j"}


def test_skip_does_not_match_above_the_account(tmp_path):
    maildirs(tmp_path / "work", {".": "a", ".Junk": "j", ".Work": "x"})
    assert learned(tmp_path / "work", skip=["work"]) == {"ham": "a", "spam": "j"}


def test_a_link_does_not_make_junk_ham(tmp_path):
    maildirs(tmp_path, {".": "a", ".Junk": "j"})
    (tmp_path / ".Alias").symlink_to(".Junk")
    assert listed(tmp_path) == {".": "ham", ".Junk": "spam"}


def test_a_corpus_of_links(tmp_path):
    build(tmp_path, {"2021/good/a.eml": "a"})
    (tmp_path / "ham").symlink_to("2021/good")
    assert learned(tmp_path) == {"ham": "a"}


def takeout(root, labels):
    data = b"".join(entry(word, f"X-Gmail-Labels: {label}") for word, label in labels.items())
    return build(root, {"all.mbox": data})


@pytest.mark.parametrize(
    "labels",
    [
        ("Boîte de réception", "Non lus", "Spam", "Archivés,Envoyé"),
        ("受信トレイ", "未読", "迷惑メール", "送信済み"),
        ("Входящие", "Непрочитанные", "Спам", "Отправленные"),
    ],
)
def test_translated_takeout(tmp_path, labels):
    inbox, unread, spam, sent = labels
    takeout(tmp_path, {"a": inbox, "x": f"{inbox},{unread}", "j": spam, "s": sent})
    assert learned(tmp_path) == {"ham": "a", "spam": "j", "sent": "s"}


def test_takeout_in_an_unknown_language_is_refused(tmp_path):
    with pytest.raises(BadInputError, match="language to English"):
        listed(takeout(tmp_path, {"a": "Mewnflwch", "j": "Sbam"}))


def test_skip_takes_a_gmail_label(tmp_path):
    takeout(tmp_path, {"a": "Inbox", "x": "Inbox,Lists/Python"})
    assert learned(tmp_path, skip=["lists"]) == {"ham": "a"}


def test_takeout_inside_an_account_is_not_ham(tmp_path):
    build(takeout(tmp_path, {"x": "Spam"}), {"inbox": "a", "spam": "j"})
    assert learned(tmp_path) == {"ham": "a", "spam": "j"}


def test_mailboxes_that_apple_mail_exported(tmp_path):
    build(tmp_path, {"INBOX.mbox/mbox": entry("a") + entry("b"), "Junk.mbox/mbox": "j"})
    assert learned(tmp_path) == {"ham": "a b", "spam": "j"}


@pytest.mark.parametrize("name", ["mbox", "mail.mbox", "Trash", "a.b"])
def test_an_accounts_own_name_means_nothing(tmp_path, name):
    assert learned(build(tmp_path / name, {"inbox": "a", "Junk": "j"})) == {"ham": "a", "spam": "j"}


def test_mbox_files_beside_a_maildirs_parts(tmp_path):
    files = {"inbox": "a", "Junk": "j", "work": "b", "maildirfolder": b"", "dovecot.index": b"\7"}
    maildirs(build(tmp_path, files), {".": "c", ".Junk": "k"})
    assert learned(tmp_path) == {"ham": "a b c", "spam": "j k"}
    assert listed(tmp_path).keys() == {".", ".Junk", "inbox", "Junk", "work"}
