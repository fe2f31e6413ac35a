"""What the default method promises: honest odds, with any balance of mail, and padding or not."""

import random
import re

import numpy as np
import pytest
from scipy.sparse import csr_array

from spamnb.bayes.base import Options, spam_log_odds
from spamnb.bayes.counting import Rows
from spamnb.bayes.error_weighted import estimate
from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from spamnb.scoring.explanation import explain
from spamnb.scoring.scorer import Scorer
from spamnb.training.settings import Settings
from tests.support import SAMPLE, UNSEEN, mail, spamnb, verdicts

THRESHOLD = Settings().spam_above


def _draw(generator, ham, spam, contrast):
    """Classes that overlap: the same words, at rates that differ by `contrast`."""
    rates = np.random.default_rng(0).normal(size=400)
    labels = np.repeat([0, 1], [ham, spam])
    chances = 0.1 * np.exp(contrast * np.outer(labels - 0.5, rates))
    return csr_array((generator.random(chances.shape) < chances).astype(np.int16)), labels


def _unseen_log_odds(ham, spam, contrast):
    generator = np.random.default_rng(1)
    counts, labels = _draw(generator, ham, spam, contrast)
    tables, calibration, *_ = estimate(Rows.of(counts), labels, Options(Settings().smoothing))
    unseen, truth = _draw(generator, 4000, 4000, contrast)
    scores = calibration.apply(tables.log_scores(unseen))
    return spam_log_odds(scores), truth == 1


def test_three_means_about_twenty_to_one():
    log_odds, is_spam = _unseen_log_odds(1500, 1500, 0.45)
    near = abs(log_odds - 3) < 0.75
    assert near.sum() > 500
    assert 10 < is_spam[near].sum() / (~is_spam[near]).sum() < 50


@pytest.mark.parametrize(("ham", "spam"), [(10, 10), (1000, 20), (20, 1000)])
def test_little_or_lopsided_mail_keeps_ham_and_modest_odds(ham, spam):
    log_odds, is_spam = _unseen_log_odds(ham, spam, 1.0)
    assert (log_odds[~is_spam] > THRESHOLD).mean() < 0.01
    assert (log_odds[is_spam] > 0).mean() > 0.7
    assert abs(log_odds).max() < 30


def test_labels_that_mean_nothing_give_no_confidence():
    log_odds, _ = _unseen_log_odds(300, 300, 0.0)
    assert abs(log_odds).max() < 1.5


def _ham_words(count, seed, stops=False):
    texts = (" ".join(Message(path.read_bytes()).texts) for path in sorted(SAMPLE.glob("ham/*")))
    words = random.Random(seed).choices(re.findall("[a-z]+", " ".join(texts)), k=count)
    return " ".join(word + "." * (stops and n % 12 == 0) for n, word in enumerate(words))


def _padded(raw, template, padding):
    message = Message(raw)
    head = re.sub(rb"(?im)^content-.*\n(?:[ \t].*\n)*", b"", raw.partition(b"\n\n")[0] + b"\n")
    body = template.format(text=" ".join(message.texts), padding=padding)
    return head + b"Content-Type: text/html; charset=utf-8\n\n" + body.encode()


def _padded_verdicts(model, folder, template, stops):
    for seed, path in enumerate(sorted(SAMPLE.glob("spam/*"))):
        padded = _padded(path.read_bytes(), template, _ham_words(1000, seed, stops))
        (folder / path.name).write_bytes(padded)
    found = verdicts(model, folder)
    assert len(found) == 24
    return found


@pytest.mark.parametrize(
    ("template", "stops"),
    [
        ("<p>{text}</p> <p>{padding}</p>", False),
        ("<p>{padding}</p> <p>{text}</p>", False),
        ('<div style="display:none">{padding}</div> <p>{text}</p>', True),
        ("<p>{text}</p> <p>{padding}</p>", True),
        ("<p>{padding}</p> <p>{text}</p> <p>{padding}</p>", True),
        ("<p>{padding}</p> <div hidden>{text}</div>", True),
    ],
    ids=["after", "before", "hidden", "as-sentences", "around", "spam-taken-for-hidden"],
)
def test_a_thousand_ordinary_words_rarely_turn_spam_into_ham(
    sample_model, tmp_path, template, stops
):
    found = _padded_verdicts(sample_model, tmp_path, template, stops)
    assert sum(each["verdict"] == "spam" for each in found) >= 22


def test_padding_cannot_vouch_for_itself_with_links_and_shapes(sample_model):
    scorer = Scorer.open(str(sample_model))
    ham = [tokenize(Message(path.read_bytes())) for path in sorted(SAMPLE.glob("ham/*"))]
    borrowed = (b"url:", b"link-word:", b"shape:")
    marks = [mark for bag in ham for mark in bag.marks if mark.startswith(borrowed)]
    padding = _ham_words(500, 0).encode().split()
    spam = [tokenize(Message(path.read_bytes())) for path in sorted(SAMPLE.glob("spam/*"))]
    padded = [bag._replace(marks=bag.marks + marks, words=padding + bag.words) for bag in spam]
    assert sum(scorer.score_bag(bag).label == "spam" for bag in padded) >= 20


def test_a_passage_is_explained_and_adds_up(sample_model):
    raw = (UNSEEN / "spam-advance-fee.eml").read_bytes() + _ham_words(1000, 0, True).encode()
    explanation = explain(Scorer.open(str(sample_model)), raw)
    assert explanation.from_passage
    total = sum(share for _, share in explanation.contributions) + explanation.constant
    assert total == pytest.approx(explanation.verdict.log_odds)
    assert b"Only one passage" in spamnb("explain", "--model", sample_model, stdin=raw).stdout


def test_salad_is_left_out_unless_it_is_the_whole_text():
    salad = _ham_words(400, 0)
    padded = tokenize(Message(mail(f"Cheap pills, sent today. Order yours right now! {salad}")))
    assert padded.words[:2] == [b"cheap", b"pills"]
    assert padded.words[-1] == b"disguise:word-salad"
    assert len(padded.words) < 25
    assert tokenize(Message(mail(salad))).words == salad.encode().split()


@pytest.mark.parametrize(
    "hiding",
    ["<p hidden>{}</p>", "<!--[if mso]>{}<![endif]-->", '<p style="margin-left:-600px">{}</p>'],
)
def test_unsure_words_never_count_towards_ham(sample_model, hiding):
    scorer = Scorer.open(str(sample_model))
    for path in sorted(UNSEEN.glob("*.eml")):
        template = "<p>{text}</p>" + hiding.format("{padding}")
        bag = tokenize(Message(_padded(path.read_bytes(), template, _ham_words(200, 0))))
        assert bag.doubtful or bag.hidden
        without = scorer.score_bag(bag._replace(doubtful=(), hidden=()))
        assert scorer.score_bag(bag).log_odds >= without.log_odds


def test_doubtful_words_count_towards_spam(sample_model):
    spam = " ".join(Message((UNSEEN / "spam-prize.eml").read_bytes()).texts)
    bag = tokenize(Message(mail(f"<!--[if mso]>{spam}<![endif]--> Hi", Content_Type="text/html")))
    scorer = Scorer.open(str(sample_model))
    assert scorer.score_bag(bag).label == "spam"
    assert scorer.score_bag(bag._replace(doubtful=())).label == "ham"
