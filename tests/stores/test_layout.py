import gzip
from collections import Counter

import pytest

from spamnb.errors import BadInputError, MissingInputError
from spamnb.stores.layout import mailbox_files, plan_corpus
from spamnb.stores.reading import Stored, batches, read_piece
from spamnb.stores.sources import Sources


def entry(word, field=""):
    return f"From - Mon Jan  3 10:00:00 2022\n{field or 'To: a'}\n\n{word}\n\n".encode()


def build(root, files):
    """Each file holds the given bytes, or one message whose body is the given word."""
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(entry(data) if isinstance(data, str) else data)
    return root


def learned(path, classes=()):
    found = {}
    for mailbox in plan_corpus(path, classes):
        for batch in batches(mailbox_files(mailbox, Counter())):
            for item in (item for piece in batch for item in read_piece(piece)):
                if isinstance(item, Stored):
                    found.setdefault(item.label, []).append(item.raw.split()[-1].decode())
    return {label: " ".join(sorted(words)) for label, words in found.items()}


def test_corpus(tmp_path):
    files = {"HAM/new/1": "a", "HAM/cur/2:2,": "b", "News/1": "n", "README": b"notes"}
    build(tmp_path, {**files, "Spam.mbox.gz": gzip.compress(entry("c") + entry("d"))})
    assert learned(tmp_path) == {"ham": "a b", "spam": "c d"}
    assert [mailbox.label for mailbox in plan_corpus(tmp_path)] == ["ham", None, "spam"]
    assert learned(tmp_path, ["news"])["news"] == "n"
    with pytest.raises(MissingInputError, match="bills"):
        Sources([str(tmp_path)]).plan(["bills"])


def test_corpus_of_one_class(tmp_path):
    assert learned(build(tmp_path, {"spam/a.eml": "a"})) == {"spam": "a"}


@pytest.mark.parametrize("style", [".{}", ".INBOX.{}", "{}"])
def test_maildir(tmp_path, style):
    folders = {"JUNK": "j", "Archive": "b", "Trash": "x", "Sent": "x", "Drafts": "x", "Work": "x"}
    folders["Courrier ind&AOk-sirable"] = "k"
    files = {f"{style.format(name)}/cur/1:2,": word for name, word in folders.items()}
    files |= {"cur/1:2,S": "a", "cur/2:2,": "x", "new/3": "x"}
    files |= {".Archive.2021/cur/1": "c", ".Trash.Junk/cur/1": "x", ".Junk.Keep/cur/1": "x"}
    assert learned(build(tmp_path, files)) == {"ham": "a b c", "spam": "j k"}


def test_thunderbird(tmp_path):
    statuses = {"a": "0001", "unread": "0000", "moved": "0009"}
    files = {
        "Inbox": b"".join(entry(w, f"X-Mozilla-Status: {s}") for w, s in statuses.items()),
        "Inbox.msf": b"// <mdb>",
        "Archives": b"",
        "Archives.sbd/2021": entry("b") + entry("c"),
        "[Gmail].sbd/Spam": entry("j", "X-Mozilla-Status: 0000"),
        "[Gmail].sbd/Sent Mail": "x",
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
    def emlx(word, flags=1):
        raw = f"To: a\n\n{word}\n"
        plist = f"<plist><dict><key>flags</key><integer>{flags}</integer></dict></plist>"
        return f"{len(raw)}\n{raw}{plist}".encode()

    files = {
        "INBOX.mbox/U/Data/Messages/1.emlx": emlx("a"),
        "INBOX.mbox/U/Data/Messages/2.emlx": emlx("unread", 0),
        "INBOX.mbox/U/Data/Attachments/1/2/forwarded.eml": "x",
        "INBOX.mbox/Receipts.mbox/U/Data/Messages/3.emlx": emlx("x"),
        "INBOX.mbox/Junk.mbox/U/Data/Messages/4.emlx": emlx("j", 0),
    }
    assert learned(build(tmp_path, files)) == {"ham": "a", "spam": "j"}
    plan = {box.path.rpartition("/")[2]: box.label for box in plan_corpus(tmp_path)}
    assert plan == {"INBOX.mbox": "ham", "Junk.mbox": "spam", "Receipts.mbox": None}


def test_takeout(tmp_path):
    labels = [
        ("a", "Inbox,Opened"),
        ("b", "Archived,Unread"),
        ("c", 'Inbox,"Not,Spam"'),
        ("d", "Inbox,Opened,Junk"),
        ("e", "Archived,Templates"),
        ("x", "Archived,Junk"),
        ("j", "Unread,\n Spam"),
        ("k", "=?UTF-8?Q?Spam,Ge=C3=B6ffnet?="),
        *(("x", label) for label in ("Inbox,Unread", "Trash", "Sent", "Drafts", "Chat")),
    ]
    data = b"".join(entry(word, f"X-Gmail-Labels: {label}") for word, label in labels)
    build(tmp_path, {"All mail.mbox": data})
    expected = {"ham": "a b c d e", "spam": "j k"}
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
        plan_corpus(tmp_path / target)


@pytest.mark.parametrize("name", ["", "nope"])
def test_empty_or_missing(tmp_path, name):
    with pytest.raises(MissingInputError):
        plan_corpus(tmp_path / name)
