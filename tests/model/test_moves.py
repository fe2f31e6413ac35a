"""What counts as a move by the user."""

import shutil

import pytest

from spamnb.parallel.workers import Workers
from spamnb.stores import bulk
from spamnb.stores.sources import Sources
from spamnb.training import trainer
from tests.model.mailboxes import labels, learn, mbox, message, stamped, train, write


@pytest.mark.parametrize("days_ago", [0, 9], ids=["waiting", "learned"])
def test_mail_moved_unread_from_junk_to_the_inbox_is_ham(model, maildir, days_ago):
    moved, copied, late = (
        maildir.put("junk", n, stamped(message("ham", n), "spam"), days_ago) for n in (1, 2, 3)
    )
    train(model, maildir.path)
    moved.rename(maildir.path / "cur/1:2,")
    shutil.copy2(copied, maildir.path / "new/2")
    in_the_trash = late.rename(maildir.path.parent / "trashed")
    assert not train(model, "--quiet", maildir.path).stderr
    still_spam = {"ham2": "spam", "ham3": "spam"} if days_ago else {}
    assert labels(model) == {"ham1": "ham"} | still_spam

    copied.unlink()
    in_the_trash.rename(maildir.path / "new/3")
    train(model, maildir.path)
    assert labels(model) == {"ham1": "ham", "ham2": "ham"} | ({"ham3": "ham"} if days_ago else {})


def test_mail_moved_unread_between_mboxes_is_ham(model, tmp_path):
    moved, other = (message("ham", n, X_Mozilla_Status="0000") for n in (1, 2))
    account = tmp_path / "account"
    moved, other = mbox([moved]), mbox([other])  # a move keeps the From line
    for inbox, junk, label in ((other, moved, "spam"), (other + moved, b"", "ham")):
        write(account / "Inbox", inbox)
        write(account / "Junk", junk)
        train(model, account)
        assert labels(model) == {"ham1": label}


def test_other_unread_mail_is_left_out_until_it_is_read(model, maildir):
    maildir.put("junk", 0, message("spam", 0))
    file = write(maildir.path / "new/1", message("ham", 1))
    for _ in range(2):
        assert b"1 skipped: 1 unread" in train(model, maildir.path).stdout
        assert labels(model) == {"spam0": "spam"}
    file.rename(maildir.path / "cur/1:2,S")
    train(model, maildir.path)
    assert labels(model) == {"spam0": "spam", "ham1": "ham"}


def test_unread_mail_is_not_opened_twice(model, maildir, monkeypatch):
    maildir.put("junk", 0, message("spam", 0))
    write(maildir.path / "new/1", message("ham", 1))
    opened, read_piece = [], bulk.read_piece
    monkeypatch.setattr(bulk, "read_piece", lambda piece: opened.append(piece) or read_piece(piece))
    for _ in range(2):
        trainer.train(str(model), Sources([str(maildir.path)]), {}, workers=Workers(1))
        assert len(opened) == 2


def test_unread_mail_called_spam_where_it_lies_stays_spam(model, maildir):
    maildir.put("junk", 0, message("spam", 0))
    named, corrected = (write(maildir.path / f"new/{n}", message("spam", n)) for n in (1, 2))
    train(model, "--spam", named)
    learn(model, "spam", b"", corrected)
    for _ in range(2):
        train(model, maildir.path)
        assert labels(model) == {"spam0": "spam", "spam1": "spam", "spam2": "spam"}


@pytest.mark.parametrize(("old_stays", "options"), [(0, []), (0, ["--fresh"]), (1, ["--fresh"])])
def test_corrections_outlast_the_move_of_a_whole_account(
    model, maildir, tmp_path, old_stays, options
):
    for n, (folder, label) in enumerate([("inbox", "spam"), ("junk", "ham"), ("junk", "spam")]):
        learn(model, label, b"", maildir.put(folder, n, message("ham", n)))
    train(model, maildir.path)
    restored = shutil.copytree(maildir.path, tmp_path / "restored")
    if not old_stays:
        maildir.path.rename(tmp_path / "old")
    (restored / ".Junk/cur/2:2,S").rename(restored / "cur/2:2,S")  # which is a move
    train(model, restored, *options)
    assert labels(model) == {"ham0": "spam", "ham1": "ham", "ham2": "ham"}

    (restored / "cur/0:2,S").rename(restored / ".Archive/cur/0:2,S")
    train(model, restored)
    assert labels(model)["ham0"] == "spam"
