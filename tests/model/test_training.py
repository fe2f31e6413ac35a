"""What `train` learns, and that the model depends on nothing else."""

import gzip
import os
import shutil
from contextlib import nullcontext

from spamnb.features import tokenizer
from spamnb.features.keys import pack
from spamnb.stores.sources import Sources
from spamnb.training import examples, intake, trainer
from tests.model.mailboxes import (
    contents,
    labels,
    learn,
    mbox,
    message,
    messages,
    tables,
    train,
    write,
    write_corpus,
)
from tests.support import SAMPLE, UNSEEN, spamnb, status

RELAY = b"Received: from relay.example.com by mx.example.com; Mon, 4 Jan 2021 10:00:00 +0000\n"


def test_a_message_is_the_same_in_any_store(model, maildir, tmp_path):
    raws = [message("spam", n, "\nFrom here on") for n in range(3)]
    for n, raw in enumerate(raws):
        write(tmp_path / "eml" / f"{n}.eml", raw)
        write(tmp_path / "crlf" / f"{n}.eml", raw.replace(b"\n", b"\r\n"))
        maildir.put("junk", n, b"Status: RO\nX-Keywords: Junk\n" + RELAY + raw)
    write(tmp_path / "a.mbox", mbox(raws))
    write(tmp_path / "b.mbox.gz", gzip.compress(mbox(raws)))
    assert b"Learned 3 messages (3 spam)" in train(model, "--spam", tmp_path / "eml").stdout
    before = tables(model)

    stores = [f"--spam={tmp_path / name}" for name in ("crlf", "a.mbox", "b.mbox.gz")]
    done = train(model, maildir.path, *stores, "--spam", "-", stdin=mbox(raws))
    assert b"Learned 0 messages; 3 already known" in done.stdout
    assert tables(model) == before


def test_which_of_two_copies_came_first_makes_no_difference(tmp_path):
    bare = write(tmp_path / "bare.eml", message("ham", 1))
    relayed = write(tmp_path / "relayed.eml", RELAY + message("ham", 1))
    train(tmp_path / "a", SAMPLE, "--ham", bare, "--ham", relayed)
    train(tmp_path / "b", SAMPLE, "--ham", relayed, "--ham", bare)
    assert tables(tmp_path / "a") == tables(tmp_path / "b")


def test_two_messages_with_one_message_id_stay_two(model, tmp_path):
    twins = [message("ham", n, Message_ID="<same@example.com>") for n in (1, 2)]
    train(model, "--ham", write(tmp_path / "twins.mbox", mbox(twins)))
    assert labels(model) == {"ham1": "ham", "ham2": "ham"}


def test_a_move_relabels_and_a_deletion_does_not_unlearn(model, maildir):
    moved, deleted = (maildir.put("inbox", n, message("ham", n)) for n in (1, 2))
    train(model, maildir.path)
    maildir.move(moved, "junk")
    deleted.unlink()
    assert b"1 moved to another label" in train(model, maildir.path).stdout
    assert labels(model) == {"ham1": "spam", "ham2": "ham"}
    assert status(model)["messages"] == {"ham": 25, "spam": 25}


def test_mail_under_both_labels_is_reported_and_left_out_until_one_copy_goes(model, maildir):
    before = tables(model)
    first = maildir.put("inbox", "first", message("ham", 1))
    train(model, maildir.path)
    second = maildir.put("junk", "second", message("ham", 1))
    for _ in range(2):
        done = train(model, "--quiet", maildir.path)
        assert not done.stdout
        assert all(os.fsencode(file) in done.stderr for file in (first, second))
        assert tables(model) == before
    first.unlink()
    assert not train(model, "--quiet", maildir.path).stderr
    assert labels(model) == {"ham1": "spam"}


def test_order_runs_and_jobs_do_not_change_the_tables(large_corpus, shared_large_model, tmp_path):
    train(tmp_path / "jobs", large_corpus, "--jobs", 3)
    assert tables(tmp_path / "jobs") == tables(shared_large_model)

    backwards = write(tmp_path / "spam.mbox", mbox(reversed(messages("spam", 850))))
    train(tmp_path / "runs", "--spam", backwards, "--ham", large_corpus / "ham" / "7.eml")
    train(tmp_path / "runs", "--ham", large_corpus / "ham", "--jobs", 2)
    assert tables(tmp_path / "runs") == tables(shared_large_model)


def test_an_mbox_that_grows_is_flagged_and_is_compacted(model, tmp_path):
    def entry(number, flags="0001"):
        return message("ham", number, X_Mozilla_Status=flags, X_Padding="x" * 900)

    def run():
        return train(model, account).stdout

    account = tmp_path / "account"
    old = [entry(n) for n in range(250)]  # large enough to be resumed
    inbox = write(account / "Inbox", mbox([entry(900, "0000"), *old]))
    for name in ("Inbox.msf", "Junk.msf", "Junk"):
        write(account / name, b"")
    assert b"1 unread" in run()

    with inbox.open("ab") as file:
        file.write(mbox([entry(901)]))
    resumed = run()
    assert b"Learned 1 message (1 ham); 250 already known" in resumed

    # The unread message is read, and another is moved, which only flips its flag.
    flipped = inbox.read_bytes().replace(entry(900, "0000"), entry(900))
    inbox.write_bytes(flipped.replace(entry(5), entry(5, "0009")))
    write(account / "Junk", mbox([entry(5)]))
    assert b"Learned 1 message (1 ham); 250 already known.\n1 moved" in run()

    inbox.write_bytes(mbox([*old[6:], *map(entry, range(902, 922))]))  # compacted, yet longer
    assert b"Learned 20 messages" in run()
    expected = {f"ham{n}": "ham" for n in [*range(250), *range(900, 922)]}
    assert labels(model) == expected | {"ham5": "spam"}


def test_mail_is_read_again_after_the_tokenizer_changes(model, tmp_path, monkeypatch):
    corpus = write_corpus(tmp_path / "corpus", 2)
    train(shutil.copytree(model, tmp_path / "expected"), corpus)
    with monkeypatch.context() as older:
        older.setattr(tokenizer, "VERSION", 1)
        older.setattr(intake, "_TOKENIZER", b"1 ")
        older.setattr(examples, "pack", lambda bag: pack(bag._replace(words=[])))
        trainer.train(str(model), Sources([str(corpus)]), {})
    assert tables(model) != tables(tmp_path / "expected")
    assert b"4 already known" in train(model, corpus).stdout
    assert tables(model) == tables(tmp_path / "expected")


def test_a_file_that_could_not_be_found_for_a_moment_is_read_next_time(model, tmp_path):
    file = write(tmp_path / "spam" / "1.eml", message("spam", 1))
    write(tmp_path / "spam" / "2.eml", message("spam", 2))

    def take_it_away(_):
        file.rename(tmp_path / "away")
        return nullcontext()

    trainer.train(str(model), Sources(spam=[str(file.parent)]), {}, progress_bar=take_it_away)
    (tmp_path / "away").rename(file)
    assert b"Learned 1 message" in train(model, "--spam", file.parent).stdout


def test_fresh_drops_what_is_not_named_and_keeps_the_settings(model, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", 12)
    train(model, "--threshold", 4)
    train(model, "--fresh", corpus)
    train(tmp_path / "new", "--threshold", 4, corpus)
    assert tables(model) == tables(tmp_path / "new")


def test_a_failed_run_changes_and_creates_nothing(model, tmp_path):
    before = contents(model)
    (tmp_path / "empty").mkdir()
    for folder in (model, tmp_path / "new"):
        train(folder, "--fresh", "--spam", tmp_path / "empty", code=os.EX_NOINPUT)
        train(folder, "--fresh", code=os.EX_USAGE)
        train(folder, SAMPLE, "--alpha", 0, code=os.EX_USAGE)
    assert contents(model) == before
    assert not (tmp_path / "new").exists()


def test_quiet_prints_only_what_needs_attention(model, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", 2)
    done = train(model, "--quiet", corpus)
    assert done.stdout + done.stderr == b""
    for file in corpus.glob("*/*"):
        file.unlink()
    done = train(model, "--quiet", corpus)
    assert done.stdout + done.stderr == b""
    done = train(tmp_path / "small", "--quiet", "--ham", SAMPLE / "ham")
    assert not done.stdout
    assert b"too little mail: spam" in done.stderr


def test_the_quick_paths_do_not_import_numpy(model):
    traced = {"env": os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}}
    before = contents(model)
    assert b"numpy" not in train(model, SAMPLE, **traced).stderr
    assert contents(model) == before
    assert b"numpy" not in learn(model, "spam", message("spam", 1), **traced).stderr
    assert b"numpy" in train(model, SAMPLE, **traced).stderr


def test_classifying_writes_nothing(model, tmp_path):
    learn(model, "spam", message("spam", 1))
    before = contents(model), model.stat().st_mtime_ns
    for folder, code in ((model, 0), (tmp_path / "absent", os.EX_NOINPUT)):
        spamnb("classify", "--model", folder, UNSEEN, code=code)
        spamnb("status", "--model", folder, code=code)
        spamnb("filter", "--model", folder, stdin=message("ham", 1), code=None)
    assert (contents(model), model.stat().st_mtime_ns) == before
    assert not (tmp_path / "absent").exists()
