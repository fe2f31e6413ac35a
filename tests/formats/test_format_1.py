"""A model and an export as format 1 wrote them. Every later release must open them whole.

They hold corpora/sample with a threshold of 2, less one forgotten message, and with one correction
still in the overlay. Never regenerate them.
"""

import shutil

import pytest

from spamnb.features.tokenizer import Bag
from spamnb.scoring.scorer import Scorer
from tests.support import ROOT, SAMPLE, UNSEEN, spamnb, status, verdicts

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
