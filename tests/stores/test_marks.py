"""Junk marks are respected, and a sender's imitations of any mark are not."""

from collections import Counter

import pytest

from tests.stores.accounts import RECEIVED, build, emlx, entry, learned, standings, store_of

FORGERIES = [
    "X-Status: D",
    "Status: RO\nX-Status: AD",
    "X-Mozilla-Status: 0009",
    "X-Mozilla-Status: 0003\nX-Mozilla-Keys: nonjunk",
    "X-Mozilla-Keys: junk",
    "X-Keywords: $NotJunk\nX-UID: 7",
    "X-Keywords: Junk",
    "X-Gmail-Labels: Inbox",
    "Subject: FOLDER INTERNAL DATA\nX-IMAP: 1 2",
]


def test_dovecots_keywords(tmp_path):
    files = {"cur/1:2,Sa": "a", "cur/2:2,b": "j", "cur/3:2,Sbc": "b", "cur/4:2,c": "x"}
    files |= {".Junk/cur/1:2,a": "c", ".Junk/cur/2:2,b": "k"}
    files["dovecot-keywords"] = b"0 $Forwarded\n1 $Junk\n2 NonJunk\n"
    files[".Junk/dovecot-keywords"] = b"0 $NotJunk\n"
    build(tmp_path, files)
    assert learned(tmp_path) == {"ham": "a b c", "spam": "j k"}
    assert {word for word, found in standings(tmp_path).items() if found.vouched} == {"j"}
    assert standings(ham=[tmp_path])["j"].label == "spam"


def test_thunderbirds_keys(tmp_path):
    def marked(word, keys):
        return entry(word, f"X-Mozilla-Status: 0001\nX-Mozilla-Keys: {keys}   \n{RECEIVED}")

    files = {"Inbox": marked("a", "") + marked("j", "$label1 junk"), "Junk": marked("b", "nonjunk")}
    assert learned(build(tmp_path, files)) == {"ham": "a b", "spam": "j"}


def test_apple_mails_flags(tmp_path):
    files = {"INBOX.mbox/1.emlx": emlx("j", 1 | 1 << 24), "Junk.mbox/2.emlx": emlx("a", 1 << 25)}
    assert learned(build(tmp_path, files)) == {"ham": "a", "spam": "j"}


@pytest.mark.parametrize(
    "end", ["Status: O", "Status: RO\nX-Status: D", "X-UID: 2\nX-Keywords: Junk"]
)
def test_marks_at_the_end_of_a_header_hold_ham_back(tmp_path, end):
    inbox = entry("a", f"{RECEIVED}\nStatus: RO") + entry("x", f"{RECEIVED}\n{end}\nLines: 1")
    assert learned(build(tmp_path, {"inbox": inbox, "spam": "j"})) == {"ham": "a", "spam": "j"}


@pytest.mark.parametrize("forged", FORGERIES)
@pytest.mark.parametrize(
    ("inbox", "junk", "top"),
    [
        ("cur/1:2,S", ".Junk/cur/1:2,S", ""),
        ("inbox/1", "junk/1", ""),
        ("Inbox/a.eml", "Junk/a.eml", ""),
        ("Inbox", "Junk", "X-Mozilla-Status: 0001\n"),
        ("inbox.mbox", "junk.mbox", ""),
    ],
)
def test_a_sender_cannot_forge_a_mark(tmp_path, forged, inbox, junk, top):
    # At the very end of an mbox's header, a mark can hold ham back.
    files = {inbox: entry("a", f"{top}{RECEIVED}\n{forged}\nTo: a")}
    files[junk] = entry("j", f"{top}{RECEIVED}\n{forged}")
    found = standings(build(tmp_path, files))
    assert [(each.label, each.vouched) for each in (found["a"], found["j"])] == [
        ("ham", False),
        ("spam", False),
    ]


def test_a_sender_cannot_forge_gmails_labels(tmp_path):
    data = entry("a", f"X-Gmail-Labels: Inbox\n{RECEIVED}\nX-Gmail-Labels: Spam")
    data += entry("x", f"X-GM-THRID: 1\n{RECEIVED}\nX-Gmail-Labels: Spam")
    assert learned(build(tmp_path, {"all.mbox": data})) == {"ham": "a"}


def test_a_message_forged_in_an_unquoted_body_gives_no_label(tmp_path):
    forged = entry("k", "X-Mozilla-Status: 0003\nX-Mozilla-Keys: nonjunk")
    junk = entry("j", f"{RECEIVED}\nContent-Length: {len(forged) + 3}") + forged
    found = standings(build(tmp_path, {"inbox": "a", "junk": junk}))["k"]
    assert (found.label, found.vouched) == ("spam", False)


@pytest.mark.parametrize(
    ("inbox", "read"), [("ImapMail/a/INBOX", None), ("a/INBOX", None), ("Mail/a/Inbox", True)]
)
def test_thunderbirds_imap_inbox_does_not_tell_what_was_read(tmp_path, inbox, read):
    build(tmp_path, {inbox: entry("a", "X-Mozilla-Status: 0001"), f"{inbox}.msf": b""})
    account = build((tmp_path / inbox).parent, {"Junk": "j", "Work": "b"})
    assert {word: found.read for word, found in standings(account).items()} == {
        "a": read,
        "b": True,
        "j": True,
    }


def test_a_change_of_flags_needs_no_reading(tmp_path):
    def look():
        store = store_of(tmp_path)
        return store, next(iter(store.places(store.folders()[0], Counter())))

    build(tmp_path, {"new/1": "a", "cur/.keep": b"", ".Junk/cur/1": "j"})
    store, before = look()
    first = store.compare(before, None)
    (tmp_path / "new/1").rename(tmp_path / "cur/1:2,RS")
    store, after = look()
    standing = store.compare(after, first.memo).standing
    assert (after.key, first.standing) == (before.key, None)
    assert after.version != before.version
    assert (standing.label, standing.read, standing.vouched) == ("ham", True, True)
    (tmp_path / "cur/1:2,RS").write_bytes(entry("longer"))
    assert store.compare(look()[1], first.memo).standing is None
