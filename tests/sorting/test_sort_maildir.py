"""`sort` in a Maildir, alone and under a real mbsync."""

import os
import shutil

import pytest

from tests.integrations.recipes import make_maildir, messages, run
from tests.sorting.dovecot import PASSWORD
from tests.sorting.mails import eventually, ham, json_lines, spam, started
from tests.support import ROOT, SAMPLE, need, spamnb, status

MBSYNC = """
IMAPStore far
Host localhost
Port {port}
User {user}
Pass {password}
AuthMechs LOGIN
SSLType IMAPS
CertificateFile {certificate}

MaildirStore near
{layout}

Channel all
Far :far:
Near :near:
Patterns INBOX Spam
Create Near
Expunge Both
SyncState *
"""
LAYOUTS = {
    "beside": "Path {root}/\nInbox {root}/INBOX\nSubFolders Verbatim",
    "inside": "Inbox {root}\nSubFolders Maildir++",
}


@pytest.fixture
def inbox(tmp_path):
    return make_maildir(tmp_path / "Maildir")


@pytest.fixture
def sort(inbox, model):
    return lambda *options: json_lines("sort", inbox, "--model", model, *options)


def files(maildir):
    paths = (path for part in ("new", "cur") for path in maildir.glob(f"{part}/*"))
    return {str(path.relative_to(maildir)): path.read_bytes() for path in paths}


def put(maildir, named):
    for name, raw in named.items():
        (make_maildir(maildir) / name).write_bytes(raw)


def test_unread_spam_moves_as_it_is_and_undo_puts_it_back(inbox, sort, model):
    moving = {"new/1": spam(1), "cur/2:2,F": spam(2)}
    staying = {"new/3": ham(), "cur/4:2,S": spam(4), "cur/5:2,T": spam(5), "tmp/6": spam(6)}
    put(inbox, moving | staying)
    before = files(inbox)
    assert len(sort("--dry-run")) == 2
    assert files(inbox) == before
    assert not (inbox / ".Junk").exists()

    *lines, summary = spamnb("sort", inbox, "--model", model).stdout.decode().splitlines()
    assert summary == "Moved 2 messages to Junk."
    assert all("@" in line and line.startswith("spam") for line in lines)
    assert files(inbox / ".Junk") == moving

    assert len(sort("--undo")) == 2
    assert files(inbox) == before
    assert sort() == []
    assert len(sort("--all")) == 1
    assert files(inbox / ".Junk") == {"cur/4:2,S": spam(4)}


def test_undo_takes_only_the_last_run_and_teaches_nothing(inbox, sort, model):
    for number in (1, 2):
        put(inbox, {f"new/{number}": spam(number)})
        sort()
    sort("--undo")
    assert (files(inbox), files(inbox / ".Junk")) == ({"new/2": spam(2)}, {"new/1": spam(1)})
    spamnb("train", inbox, "--model", model)
    assert status(model)["messages"] == {"ham": 24, "spam": 24}


def test_what_the_user_brings_back_stays_and_is_learned(inbox, sort, model):
    put(inbox, {"new/1": spam()})
    sort()
    (inbox / ".Junk/new/1").rename(inbox / "cur/other:2,")
    assert sort() == []
    spamnb("train", inbox, "--model", model)
    assert status(model)["messages"] == {"ham": 25, "spam": 24}


def test_a_message_of_the_same_name_is_not_replaced(inbox, sort):
    put(inbox, {"cur/1,S=9:2,": spam(1)})
    put(inbox / ".Spam", {"cur/1,S=9:2,": spam(2)})
    sort()
    assert sorted(messages(inbox / ".Spam")) == [spam(1), spam(2)]


def test_dovecot_sees_the_same_keywords_afterwards(account, model):
    account.add("INBOX", spam(1), flags=["Work", "Later"])
    account.add("Spam", spam(2), flags=["Other", "Work"])
    [moving], [lying] = account.held("INBOX"), account.held("Spam")
    spamnb("sort", account.maildir, "--model", model)
    assert account.held("Spam") == [moving, lying]


def test_an_mbox_is_refused(tmp_path, model):
    mbox = tmp_path / "Inbox"
    mbox.write_bytes(content := b"From a@example.com Thu Jan  1 00:00:00 2026\n" + spam())
    for path in (mbox, tmp_path):
        done = spamnb("sort", path, "--model", model, code=os.EX_DATAERR)
        assert b"mbox" in done.stderr
        assert b"give a Maildir" in done.stderr
    assert mbox.read_bytes() == content


def test_too_little_training_moves_nothing(inbox, tmp_path):
    small = tmp_path / "small"
    spamnb("train", SAMPLE, "--min-messages", 100, "--model", small)
    put(inbox, {"new/1": spam()})
    assert b"too little mail" in spamnb("sort", inbox, "--model", small).stderr
    assert files(inbox) == {"new/1": spam()}


def test_many_copies_of_one_message_all_move(inbox, sort):
    put(inbox, {f"new/{number}": spam() for number in range(300)})
    assert len(sort()) == len(sort("--undo")) == 300


def test_a_model_of_format_1_sorts(inbox, tmp_path):
    old = shutil.copytree(ROOT / "tests/formats/1/model", tmp_path / "old")
    put(inbox, {"new/1": spam()})
    for options in (["--dry-run"], [], ["--undo"]):
        assert len(json_lines("sort", inbox, "--model", old, *options)) == 1
    assert len(json_lines("review", inbox, "--model", old)) == 1


def test_no_junk_folder_is_made_where_mbsync_would_not_see_it(inbox, model):
    put(inbox, {"new/1,U=1:2,": spam(), ".uidvalidity": b"1\n1\n"})
    assert b"make one" in spamnb("sort", inbox, "--model", model, code=os.EX_DATAERR).stderr
    assert messages(inbox) == [spam()]


def test_watch_waits_for_enough_training(inbox, tmp_path):
    small = tmp_path / "small"
    spamnb("train", SAMPLE, "--min-messages", 100, "--model", small)
    put(inbox, {"new/1": spam()})
    with started("sort", "--watch", inbox, "--model", small) as process:
        assert b"too little mail" in process.stderr.readline()
        spamnb("train", "--min-messages", 10, "--model", small)
        eventually((inbox / ".Junk/new/1").exists)


def test_watch_looks_again(inbox, model):
    with started("sort", "--watch", inbox, "--model", model):
        for number in (1, 2):
            put(inbox, {"tmp/new": spam(number)})
            (inbox / "tmp/new").rename(inbox / f"new/{number}")
            eventually((inbox / f".Junk/new/{number}").exists)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_mbsync_still_synchronises(layout, account, model, tmp_path):
    root, configuration = tmp_path / "Mail", tmp_path / "mbsyncrc"
    root.mkdir()
    configuration.write_text(
        MBSYNC.format(
            port=account.server.port,
            user=account.user,
            password=PASSWORD,
            certificate=account.server.certificate,
            layout=LAYOUTS[layout].format(root=root),
        )
    )

    def synchronised():
        run(need("mbsync"), "--config", configuration, "all")
        # mbsync adds this field to what it uploads.
        return [
            sorted((b"".join(_lines_without(raw, b"X-TUID")), flags) for raw, flags in held)
            for held in (account.held("INBOX"), account.held("Spam"))
        ]

    account.add("INBOX", spam(1), ham(), flags=[r"\Flagged"])
    account.add("Spam", spam(2))  # with the same UID as the spam in the Inbox
    before = synchronised()
    spamnb("sort", root, "--model", model)
    flagged = [r"\Flagged"]
    assert synchronised() == [[(ham(), flagged)], [(spam(1), flagged), (spam(2), [])]]
    spamnb("sort", "--undo", root / "INBOX" if layout == "beside" else root, "--model", model)
    assert synchronised() == synchronised() == before


def _lines_without(raw, start):
    return (line for line in raw.splitlines(keepends=True) if not line.startswith(start))


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_a_large_inbox_is_sorted_alike_by_any_number_of_workers(inbox, sort, jobs):
    wanted = {f"new/{n}a": ham(n) for n in range(400)}
    unwanted = {f"new/{n}b": spam(n) for n in range(400)}
    put(inbox, wanted | unwanted)
    assert len(sort("--jobs", jobs)) == len(unwanted)
    assert (files(inbox), files(inbox / ".Junk")) == (wanted, unwanted)
