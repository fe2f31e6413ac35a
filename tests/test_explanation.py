import json

import pytest

import spamnb as api
from spamnb.features.meanings import KINDS, kind_of, meaning_of
from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from spamnb.training.methods import METHODS
from tests.evaluation.mailboxes import text, write_corpus
from tests.support import ROOT, SAMPLE, UNSEEN, mail, spamnb

PRIZE = UNSEEN / "spam-prize.eml"


def total(explanation):
    return explanation.constant + sum(share for _, share in explanation.contributions)


@pytest.mark.parametrize("classes", [[], ["work"]])
@pytest.mark.parametrize("method", METHODS)
def test_the_shares_and_the_models_constant_add_up(tmp_path, method, classes):
    write_corpus(tmp_path / "corpus", 60, ["ham", "spam", *classes])
    model = api.train(tmp_path / "corpus", model=tmp_path / "model", method=method, classes=classes)
    for label in ("ham", "spam", "work"):
        raw = mail(text(label, "unseen"))
        assert total(model.explain(raw)) == pytest.approx(model.score(raw).log_odds)


def test_a_passage_and_a_correction_have_lines_of_their_own(model):
    model = api.open_model(model)
    ham = " ".join(
        " ".join(Message(path.read_bytes()).texts) for path in sorted(SAMPLE.glob("ham/*"))
    )
    padded = PRIZE.read_bytes() + ham.encode()
    explanation = model.explain(padded)
    assert explanation.from_passage
    assert explanation.by_kind()["other"] < 0
    assert explanation.constant == model.explain(mail("anything")).constant
    assert total(explanation) == pytest.approx(model.score(padded).log_odds)
    model.learn("ham", padded)
    assert total(model.explain(padded)) == pytest.approx(model.score(padded).log_odds)


def test_the_kinds_cover_the_whole_score_however_few_tokens_are_shown(sample_model):
    told = json.loads(
        spamnb("explain", "--json", "--top", 1, "--model", sample_model, PRIZE).stdout
    )
    assert tuple(told["kinds"]) == KINDS
    assert sum(told["kinds"].values()) + told["constant"] == pytest.approx(told["log_odds"])
    assert told["kinds"]["subject"] > 0
    assert told["subject"] == "Congratulations! Claim your FREE phone"
    printed = spamnb("explain", "--model", sample_model, PRIZE).stdout.decode()
    assert f"From: {told['sender']}\nSubject: {told['subject']}\n" in printed


@pytest.mark.parametrize(
    ("token", "kind", "meaning"),
    [
        ("free", "text", ""),
        ("shape:000%", "text", 'a word of the text has 3 digits then "%"'),
        ("subject-shape:A:{}", "subject", 'a word of the subject has 1 capital then ":{}"'),
        ("auth:spf=fail", "route", "the result of a server's check for a forged sender"),
        ("links=3", "links", "the number of links"),
        ("(your correction)", "other", ""),
    ],
)
def test_what_a_token_stands_for(token, kind, meaning):
    assert (kind_of(token), meaning_of(token)) == (kind, meaning)


def test_every_prefix_has_a_meaning():
    paths = [*(ROOT / "corpora").glob("sample*/**/*.eml"), *(ROOT / "tests/fixtures").glob("*.eml")]
    marks = {mark.decode() for path in paths for mark in tokenize(Message(path.read_bytes())).marks}
    assert len(marks) > 1000
    assert not {mark.partition(":")[0] for mark in marks if not meaning_of(mark)}


def test_the_api_takes_strings(sample_model):
    model, raw = api.open_model(sample_model), PRIZE.read_bytes()
    assert model.score(raw.decode()).log_odds == model.score(raw).log_odds
    for bare in ("Claim your prize", "From: your bank. Claim your prize"):
        assert "claim" in dict(model.explain(bare).contributions)
    with pytest.raises(api.SpamnbError, match="read the file"):
        model.score(PRIZE)
