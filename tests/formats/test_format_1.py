"""A model and an export as format 1 wrote them. Every later release must open them whole.

They hold corpora/sample with a threshold of 2, less one forgotten message, and with one correction
still in the overlay. Never regenerate them.
"""

import json
import os
import shutil

import pytest

from spamnb.features.tokenizer import Bag
from spamnb.ledger import schema
from spamnb.ledger.rule import History
from spamnb.mail.identity import digests
from spamnb.scoring.facts import Facts
from spamnb.scoring.scorer import Scorer
from tests.model.mailboxes import contents, exported, started
from tests.support import ROOT, SAMPLE, UNSEEN, mail, spamnb, status, verdicts

STORED = ROOT / "tests" / "formats" / "1"
MESSAGES = {"ham": 23, "spam": 25}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED / "model", tmp_path / "stored")


def test_it_opens_and_scores(stored):
    facts = status(stored)
    assert (facts["messages"], facts["corrections"], facts["threshold"]) == (MESSAGES, 1, 2)
    paths = UNSEEN / "ham-meeting.eml", UNSEEN / "spam-prize.eml"
    assert [each["verdict"] for each in verdicts(stored, *paths)] == ["ham", "spam"]


@pytest.mark.parametrize(
    ("words", "log_odds"),
    [(b"claim your prize urgent", 2.771080964), (b"meeting thursday notes thanks", -6.349754803)],
)
def test_its_weights_are_read_exactly(stored, words, log_odds):
    bag = Bag([b"auth:spf=pass"], words.split(), (0,) * 14)
    assert Scorer.open(str(stored)).score_bag(bag).log_odds == pytest.approx(log_odds)


@pytest.mark.parametrize("source", ["ledger", "export"])
def test_training_goes_on_from_all_that_it_held(stored, tmp_path, source):
    model = stored if source == "ledger" else tmp_path / "imported"
    if source == "export":
        spamnb("import", STORED / "export.jsonl", "--model", model)
    assert b"47 already known" in spamnb("train", SAMPLE, "--model", model).stdout
    facts = status(model)
    assert (facts["messages"], facts["corrections"], facts["threshold"]) == (MESSAGES, 1, 2)


def words_of_the_mail():
    records = map(json.loads, (STORED / "export.jsonl").read_text().splitlines()[1:])
    words = {word for record in records for word in record.get("words", "").split()}
    ours = " ".join(schema.STATEMENTS + Facts._fields + History._fields + ("settings",)).lower()
    return {word.encode() for word in words if len(word) > 6 and word not in ours}


@pytest.mark.parametrize(
    "writer", [["train"], ["learn", "spam"], ["forget"], ["prune", "--keep=99"]]
)
def test_the_first_writer_migrates_it_whole_and_leaves_no_text(stored, writer):
    def summary(records):
        fields = "state", "label", "origin", "corrected", "date"
        return {record["digest"]: [record.get(name) for name in fields] for record in records[1:]}

    words, before = words_of_the_mail(), contents(stored)
    assert len(words) > 100
    assert all(word in before["ledger.sqlite"] for word in words)
    old = list(map(json.loads, (STORED / "export.jsonl").read_text().splitlines()))
    assert summary(exported(stored)) == summary(old)
    assert contents(stored) == before, "readers leave it as it is"

    spamnb(*writer, "--model", stored, stdin=mail())
    assert summary(exported(stored)).items() >= summary(old).items()
    assert (status(stored)["format"], status(stored)["threshold"]) == (2, 2)
    held = b"".join(contents(stored).values())
    assert not [word for word in words if word in held and word not in bytes(stored)]


def test_a_kill_during_the_migration_leaves_the_old_model(stored, tmp_path):
    before, pipe = exported(stored), tmp_path / "pipe"
    os.mkfifo(pipe)
    with started("train", "--model", stored, "--spam", pipe) as training, pipe.open("wb"):
        training.kill()  # it has migrated, and is waiting for its mail
        training.wait()
    assert exported(stored) == before
    assert status(stored)["format"] == 1
    assert b"23 ham, 25 spam" in spamnb("train", "--model", stored).stdout


def test_a_copy_with_a_tagged_subject_keeps_its_correction(tmp_path):
    """Format 1 hashed the tag into the digest."""
    tagged, model = mail("Lunch on Friday?", "[SPAM] Lunch"), tmp_path / "model"
    heading, record, *_ = map(json.loads, (STORED / "export.jsonl").read_text().splitlines())
    record |= {"digest": digests(tagged)[1].hex(), "state": "learned", "label": "ham"}
    lines = [heading | {"messages": 1}, record | {"origin": "correction", "corrected": 1e9}]
    backup = "\n".join(map(json.dumps, lines)).encode()
    spamnb("import", "--model", model, stdin=backup)
    spamnb("train", "--model", model, "--spam", "-", stdin=tagged)
    spamnb("import", "--model", model, stdin=backup)
    assert status(model)["messages"] == {"ham": 1, "spam": 0}
