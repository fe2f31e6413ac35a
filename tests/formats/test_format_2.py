"""A model and an export as format 2 wrote them. Every later release must open them whole.

They hold corpora/sample with a threshold of 2, less one forgotten and one pruned message, a sent
message and a blocked domain. A correction and an allowed sender are still in the overlay. Never
regenerate them.
"""

import shutil

import pytest

from spamnb.features.tokenizer import Bag
from spamnb.scoring.scorer import Scorer
from tests.support import ROOT, SAMPLE, UNSEEN, mail, spamnb, status, verdicts

STORED = ROOT / "tests" / "formats" / "2"
MESSAGES = {"ham": 22, "spam": 25}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED / "model", tmp_path / "stored")


def check_whole(model):
    facts = status(model)
    assert (facts["messages"], facts["corrections"], facts["threshold"]) == (MESSAGES, 1, 2)
    assert verdicts(model, UNSEEN / "ham-meeting.eml")[0]["verdict"] == "spam"
    for sender, reason in ("a@pests.example", b"blocked"), ("news@shop.example", b"allowed"):
        assert reason in spamnb("filter", "--model", model, stdin=mail(From=sender)).stdout
    reply = mail(From="pal@far.example")
    assert b"you have written to" in spamnb("explain", "--model", model, stdin=reply).stdout


def test_it_opens_and_scores(stored):
    check_whole(stored)


@pytest.mark.parametrize(
    ("words", "log_odds"),
    [(b"claim your prize urgent", 4.596665483), (b"meeting thursday notes thanks", -7.871144081)],
)
def test_its_weights_are_read_exactly(stored, words, log_odds):
    bag = Bag([b"auth:spf=pass"], words.split(), (0,) * 14)
    assert Scorer.open(str(stored)).score_bag(bag).log_odds == pytest.approx(log_odds)


@pytest.mark.parametrize("source", ["ledger", "export"])
def test_training_goes_on_from_all_that_it_held(stored, tmp_path, source):
    model = stored if source == "ledger" else tmp_path / "imported"
    if source == "export":
        spamnb("import", STORED / "export.jsonl", "--model", model)
    assert b"46 already known.\n2 left out" in spamnb("train", SAMPLE, "--model", model).stdout
    check_whole(model)
