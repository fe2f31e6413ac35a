"""Single stories in which the user's latest act must win, through the real command."""

import os
import shutil
import subprocess
import time

import pytest

from tests.model.mailboxes import labels, learn, mbox, message, relayed, stamped, train, write
from tests.support import BIN, spamnb, verdicts

RAW = message("spam", 1)


def test_tagged_spam_that_is_opened_is_no_rescue(model, maildir):
    maildir.put("junk", "old", message("spam", 0))
    files = [maildir.put("inbox", n, stamped(message("spam", n), "spam")) for n in range(1, 6)]
    assert b"5 left out, as spamnb tagged" in train(model, maildir.path, "--wait-days=0").stdout
    maildir.move(files[0], "archive")
    maildir.move(files[1], "junk")
    train(model, maildir.path, "--wait-days=7")
    assert labels(model) == {"spam0": "spam", "spam2": "spam"}


def test_a_rescue_between_two_runs_counts_where_spam_is_filed(model, maildir):
    for n in range(3):
        maildir.put("junk", n, stamped(message("spam", n), "spam"))
    maildir.put("inbox", "rescued", stamped(message("ham", 1), "spam"))
    train(model, maildir.path)
    assert labels(model) == {"ham1": "ham"}


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("run_between", [False, True])
@pytest.mark.parametrize("route", ["same", "later"])
def test_spam_that_arrives_again_stays_spam(model, maildir, corrected, run_between, route):
    file = maildir.put("junk", 1, relayed(RAW, 1e9))
    train(model, maildir.path)
    if corrected:
        learn(model, "spam", RAW)
    file.unlink()
    if run_between:
        train(model, maildir.path)
    again = write(maildir.path / "new/2", relayed(RAW, 1e9 + (route == "later")))
    train(model, maildir.path)
    assert labels(model) == {"spam1": "spam"}
    if corrected or route == "later":
        again.rename(maildir.path / "cur/2:2,S")
        train(model, maildir.path)
        assert labels(model) == {"spam1": "spam"}


@pytest.mark.parametrize("seen_first", [True, False])
@pytest.mark.parametrize("last", ["move", "learn"])
def test_a_piped_correction_and_a_move_between_two_runs(model, maildir, seen_first, last):
    maildir.put("junk", 0, message("spam", 0))
    train(model, maildir.path)
    file = write(maildir.path / "new/1", RAW)
    if seen_first:
        train(model, maildir.path)
    if last == "move":
        learn(model, "ham", RAW)
    file = file.rename(maildir.folders["junk"] / "cur/renamed:2,")
    if last == "learn":
        learn(model, "ham", RAW)
    file.rename(f"{file}S")  # which hides when it was moved
    assert not train(model, "--quiet", maildir.path).stderr
    assert labels(model)["spam1"] == {"move": "spam", "learn": "ham"}[last]


def test_a_move_back_ends_a_piped_correction(model, maildir):
    file = maildir.put("inbox", 1, RAW)
    train(model, maildir.path)
    file = maildir.move(file, "junk")
    learn(model, "spam", RAW)
    maildir.move(file, "inbox")
    train(model, maildir.path)
    assert labels(model) == {"spam1": "ham"}


@pytest.mark.parametrize("last", ["move", "learn"])
def test_the_order_is_also_told_between_mboxes(model, tmp_path, last):
    def lay_out(inbox, junk):
        write(tmp_path / "mail/Inbox", mbox([message("ham", 0), *inbox]))
        write(tmp_path / "mail/Junk", mbox([message("spam", 0), *junk]))

    lay_out([RAW], [])
    train(model, tmp_path / "mail")
    if last == "learn":
        lay_out([], [RAW])
    learn(model, "ham", RAW)
    lay_out([], [RAW, message("spam", 2)])
    train(model, tmp_path / "mail")
    assert labels(model)["spam1"] == {"move": "spam", "learn": "ham"}[last]


def test_where_the_order_cannot_be_known_learn_wins_and_is_named_once(model, maildir):
    file = maildir.put("inbox", 1, RAW)
    learn(model, "ham", RAW)  # the model has never heard of this Maildir
    time.sleep(0.05)
    file = maildir.move(file, "junk")
    assert os.fsencode(file) in train(model, "--quiet", maildir.path).stderr
    assert not train(model, "--quiet", maildir.path).stderr
    assert labels(model) == {"spam1": "ham"}


def test_a_correction_outlasts_archiving_pruning_and_fresh(model, maildir):
    file = maildir.put("inbox", 1, RAW)
    train(model, maildir.path)
    learn(model, "spam", b"", file)
    maildir.move(file, "archive")
    train(model, maildir.path)
    assert labels(model) == {"spam1": "spam"}
    spamnb("prune", "--older-than", 0, "--model", model)
    assert not labels(model)
    train(model, "--fresh", maildir.path)
    assert labels(model) == {"spam1": "spam"}


def test_an_older_export_does_not_undo_a_move_and_a_restored_model_sees_one(
    model, maildir, tmp_path
):
    file = maildir.put("inbox", 1, RAW)
    train(model, maildir.path)
    learn(model, "ham", RAW)
    backup = spamnb("export", "--model", model).stdout
    maildir.move(file, "junk")
    train(model, maildir.path)
    for folder in (model, tmp_path / "restored"):
        spamnb("import", "--model", folder, stdin=backup)
        assert labels(model) == {"spam1": "spam"}
        train(folder, maildir.path)
        assert labels(folder) == {"spam1": "spam"}


def test_forget_holds_for_mail_that_no_run_has_seen(model, maildir):
    file = maildir.put("junk", 1, RAW)
    assert b"will not be learned" in spamnb("forget", "--model", model, file).stdout
    assert b"1 left out" in train(model, maildir.path).stdout
    assert not labels(model)


@pytest.mark.parametrize("tag", [b"[SPAM] ", b"*****SPAM***** ", b"{Spam?}\n "])
def test_a_tagged_subject_makes_no_second_message(model, maildir, tag):
    file = maildir.put("inbox", 1, RAW)
    train(model, maildir.path)
    file.unlink()
    maildir.put("junk", 1, RAW.replace(b"Subject: ", b"Subject: " + tag))
    assert b"1 moved to another label" in train(model, maildir.path).stdout
    assert labels(model) == {"spam1": "spam"}


def test_a_senders_own_header_neither_skips_the_wait_nor_rescues(model, maildir):
    forged = relayed(stamped(RAW, "ham"), 1e9)
    learn(model, "spam", message("spam", 1, "again"))
    command = [BIN / "spamnb-bogofilter", "-p", "-e", "-d", model]
    delivered = subprocess.run(command, input=forged, capture_output=True, check=True).stdout
    folder = "junk" if delivered.startswith(b"X-Bogosity: Spam") else "inbox"
    wrong = b"X-Spamnb: " + (b"ham" if folder == "junk" else b"spam")
    maildir.put(folder, 1, delivered.replace(b"X-Spamnb: ham", wrong))
    maildir.put("junk", 2, relayed(stamped(message("spam", 2), "spam"), 1e9))
    assert b"1 waiting" in train(model, maildir.path).stdout
    assert labels(model)["spam2"] == "spam"


def test_learn_says_what_it_relabels_and_undo_takes_it_back(model, maildir, tmp_path):
    raws = [message("ham", n) for n in range(30)]
    for n, raw in enumerate(raws[:28]):
        maildir.put("inbox" if n else "junk", n, raw)
    train(model, maildir.path)
    before = (model / "tables").read_bytes()
    done = learn(model, "spam", b"", write(tmp_path / "all.mbox", mbox(raws)))
    assert b"29 messages as spam (27 were ham, 2 were new); 1 already known" in done.stdout
    assert set(labels(model).values()) == {"spam"}
    assert b"27 ham, 2 not learned, 1 spam" in spamnb("learn", "--undo", "--model", model).stdout
    assert (model / "tables").read_bytes() == before
    spamnb("learn", "--undo", "--model", model, code=os.EX_USAGE)


def test_undo_brings_back_an_earlier_correction(model):
    learn(model, "spam", RAW)
    learn(model, "ham", RAW)
    spamnb("learn", "--undo", "--model", model)
    assert verdicts(model, stdin=RAW)[0]["verdict"] == "spam"


def test_learn_with_its_class_forgotten_says_so(model, tmp_path):
    file = write(tmp_path / "mail.eml", RAW)
    assert b"the class is missing" in spamnb("learn", file, "--model", model, code=64).stderr


def test_train_speaks_once_of_a_vanished_folder_and_of_a_missing_header(model, maildir):
    maildir.put("archive", 0, message("ham", 0))
    last = maildir.put("inbox", 1, stamped(message("ham", 1), "ham"), days_ago=2)
    os.utime(maildir.folders["archive"] / "cur/0:2,S", (0, 0))
    assert not train(model, "--quiet", maildir.path).stderr
    shutil.rmtree(maildir.folders["archive"])
    assert b"has vanished" in train(model, "--quiet", maildir.path).stderr
    last.unlink()
    for n in range(2, 6):
        maildir.put("inbox", n, message("ham", n))
    assert b"4 messages carry no X-Spamnb" in train(model, "--quiet", maildir.path).stderr
    maildir.put("inbox", 6, message("ham", 6))
    assert not train(model, "--quiet", maildir.path).stderr


def test_a_folder_that_is_mostly_spam_is_named_and_skip_unlearns_it(large_model, maildir):
    maildir.put("junk", 0, message("spam", 0))
    for n in range(850, 880):
        write(maildir.path / f".Old stuff/cur/{n}:2,S", message("spam", n))
    done = train(large_model, maildir.path)
    assert b"30 set aside" in done.stdout
    assert b"mostly spam" in done.stderr
    assert b".Old stuff" in done.stderr
    assert b"matches no folder" in train(large_model, maildir.path, "--skip", "Olde").stderr
    assert b"850 ham" in train(large_model, maildir.path, "--skip", "Old stuff").stdout
    assert b"850 ham" in train(large_model, maildir.path).stdout
    assert b"880 ham" in train(large_model, maildir.path, "--skip", "off").stdout


def test_of_a_not_junk_mark_and_a_move_to_junk_the_later_wins(model, maildir):
    for folder in ("inbox", "junk"):
        write(maildir.folders[folder] / "dovecot-keywords", b"0 NonJunk\n")
    marked_first = write(maildir.path / "cur/1:2,Sa", message("spam", 1))
    moved_first = maildir.put("junk", 2, message("ham", 2))
    train(model, maildir.path)
    marked_first = maildir.move(marked_first, "junk")
    moved_first.rename(f"{moved_first}a")
    for options in ([], ["--fresh"]):
        train(model, maildir.path, *options)
        assert labels(model) == {"spam1": "spam", "ham2": "ham"}


def test_a_not_junk_mark_on_unread_mail_does_not_outlast_a_move_to_junk(model, maildir):
    for folder in ("inbox", "junk"):
        write(maildir.folders[folder] / "dovecot-keywords", b"0 NonJunk\n")
    file = write(maildir.path / "cur/1:2,a", RAW)
    train(model, maildir.path)
    maildir.move(file, "junk")
    train(model, maildir.path)
    assert labels(model) == {"spam1": "spam"}


@pytest.mark.parametrize(("folder", "said", "mark"), [("inbox", "spam", "a"), ("junk", "ham", "b")])
def test_a_later_mark_ends_a_correction(model, maildir, folder, said, mark):
    write(maildir.folders[folder] / "dovecot-keywords", b"0 $NotJunk\n1 $Junk\n")
    file = maildir.put(folder, 1, RAW)
    learn(model, said, RAW)
    train(model, maildir.path)
    assert labels(model) == {"spam1": said}
    file.rename(f"{file}{mark}")
    train(model, maildir.path)
    assert labels(model) == {"spam1": {"spam": "ham", "ham": "spam"}[said]}


def test_undo_keeps_a_later_move_and_outlasts_a_repeated_learn(model, maildir):
    file = maildir.put("inbox", 1, RAW)
    maildir.put("junk", 2, message("spam", 2))
    train(model, maildir.path)
    both = mbox([RAW, message("spam", 2)])
    learn(model, "ham", both)
    learn(model, "ham", both)
    file = maildir.move(file, "junk")
    train(model, maildir.path)
    file.unlink()
    train(model, maildir.path)
    spamnb("learn", "--undo", "--model", model)
    assert labels(model) == {"spam1": "spam", "spam2": "spam"}
