"""Each method and option, through the real commands."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import load_npz
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

from spamnb.training.settings import METHODS
from tests.evaluation.mailboxes import write_corpus
from tests.support import SAMPLE, UNSEEN, mail, spamnb, status, verdicts


def vectorized(folder, *arguments):
    spamnb("vectorize", SAMPLE, "--out", folder, *arguments)
    names = ("vocabulary", "labels", "sources")
    lists = [(folder / f"{name}.txt").read_text().splitlines() for name in names]
    return load_npz(folder / "matrix.npz"), *lists


def log_odds(model, *paths):
    return [each["log_odds"] for each in verdicts(model, *paths)]


def reference_odds(estimator, matrix, labels):
    return np.diff(estimator.fit(matrix, labels).predict_joint_log_proba(matrix))[:, 0]


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    return vectorized(tmp_path_factory.mktemp("vectors"))


@pytest.mark.parametrize(
    ("method", "options", "reference"),
    [
        ("bernoulli", [], BernoulliNB()),
        ("bernoulli", ["--alpha", 0.2, "--prior", 0.3], BernoulliNB(alpha=0.2, class_prior=[0.7, 0.3])),
        ("multinomial", ["--prior", "uniform"], MultinomialNB(fit_prior=False)),
        ("multinomial", ["--alpha", 3, "--prior", 0.9], MultinomialNB(alpha=3, class_prior=[0.1, 0.9])),
        ("complement", ["--alpha", 0.5], ComplementNB(alpha=0.5)),
        ("tfidf", ["--alpha", 0.1, "--prior", 0.2], MultinomialNB(alpha=0.1, class_prior=[0.8, 0.2])),
    ],
)  # fmt: skip
def test_log_odds_equal_scikit_learns(model, vectors, method, options, reference):
    matrix, _, labels, sources = vectors
    if method == "tfidf":
        matrix = TfidfTransformer(sublinear_tf=True).fit_transform(matrix)
    spamnb("train", "--model", model, "--method", method, *options)
    expected = reference_odds(reference, matrix, labels)
    assert log_odds(model, *sources) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_method_works_in_every_command(model, method):
    message = UNSEEN / "spam-prize.eml"
    spamnb("train", "--model", model, "--method", method)
    *known, unseen = verdicts(model, SAMPLE, message)
    right = [
        (each["log_odds"] > 0) == (Path(each["source"]).parent.name == "spam") for each in known
    ]
    assert np.mean(right) > 0.7

    header = f"X-Spamnb: {unseen['verdict']}; log-odds={unseen['log_odds']:+.2f};"
    assert header.encode() in spamnb("filter", "--model", model, stdin=message.read_bytes()).stdout

    def explained(path):
        return json.loads(spamnb("explain", "--json", "--top", 9999, "--model", model, path).stdout)

    # With another message's constant, as its own is whatever the tokens leave.
    shares = [token["contribution"] for token in explained(message)["tokens"]]
    constant = explained(UNSEEN / "ham-meeting.eml")["constant"]
    assert sum(shares) + constant == pytest.approx(unseen["log_odds"])

    result = json.loads(
        spamnb("evaluate", SAMPLE, "--json", "--folds", 3, "--method", method).stdout
    )
    assert (result["method"], result["scored"]) == (method, len(known))
    assert result["one_minus_roca_percent"] < 35


@pytest.mark.parametrize("method", ["weighted", "complement"])
def test_only_named_folders_become_classes(tmp_path, method):
    model = tmp_path / "model"
    write_corpus(tmp_path / "corpus", 120, ["ham", "spam", "work", "unnamed"])
    spamnb("train", tmp_path / "corpus", "--model", model, "--class", "work", "--method", method)
    assert status(model)["messages"] == {"ham": 30, "spam": 30, "work": 30}
    raw = mail("workaa workbb workcc workdd workea workfb")
    (result,) = verdicts(model, stdin=raw)
    chances = result["probabilities"]
    assert result["verdict"] == max(chances, key=chances.get) == "work"
    assert sum(chances.values()) == pytest.approx(1)
    rest = chances["ham"] + chances["work"]
    assert result["log_odds"] == pytest.approx(np.log(chances["spam"] / rest))
    assert b"X-Spamnb: work;" in spamnb("filter", "--model", model, stdin=raw).stdout


def test_unlabelled_mail_teaches_words_but_never_gets_a_label(tmp_path):
    model, unsorted = tmp_path / "model", tmp_path / "unsorted"
    write_corpus(tmp_path / "corpus", 20, day=lambda *_: None)
    unsorted.mkdir()
    for path in write_corpus(tmp_path / "more", 120, day=lambda *_: None)[20:]:
        companion = b"jackpot" if path.parent.name == "spam" else b"agenda"
        (unsorted / path.name).write_bytes(path.read_bytes() + companion)
    probes = [tmp_path / word for word in ("jackpot", "agenda")]
    for probe in probes:
        probe.write_bytes(mail(probe.name))

    spamnb("train", tmp_path / "corpus", "--model", model, "--method", "multinomial")
    assert abs(np.subtract(*log_odds(model, *probes))) < 0.5
    spamnb("train", "--model", model, "--unlabelled", unsorted)
    assert np.subtract(*log_odds(model, *probes)) > 1.5
    assert status(model)["messages"] == {"ham": 10, "spam": 10}
    records = map(json.loads, spamnb("export", "--model", model).stdout.splitlines()[1:])
    assert sum("label" in record for record in records) == 20
    # Sorted later against the guess, a message is simply new.
    shutil.move(unsorted / "21.eml", tmp_path / "corpus" / "ham")
    assert b"Learned 1 message" in spamnb("train", tmp_path / "corpus", "--model", model).stdout


@pytest.mark.parametrize("method", ["multinomial", "gaussian"])
def test_calibration_keeps_the_order_and_tames_the_odds(model, method):
    spamnb("train", "--model", model, "--method", method)
    raw = np.array(log_odds(model, UNSEEN))
    spamnb("train", "--model", model, "--calibrate")
    calibrated = np.array(log_odds(model, UNSEEN))
    assert np.corrcoef(raw, calibrated)[0, 1] == pytest.approx(1)
    assert np.ptp(calibrated) < np.ptp(raw)
    assert status(model)["threshold"] > 0


@pytest.mark.parametrize("option", ["--min-count", "--max-vocabulary", "--vocabulary"])
def test_vocabulary_control(model, vectors, tmp_path, option):
    holders = dict(zip(vectors[1], (vectors[0] > 0).sum(axis=0).A1, strict=True))
    (tmp_path / "words").write_text("Your\nthanks\nneverseen\n")
    value = {"--min-count": 3, "--max-vocabulary": 50, "--vocabulary": tmp_path / "words"}[option]
    matrix, vocabulary, labels, sources = vectorized(tmp_path / "vectors", option, value)
    if option == "--min-count":
        assert set(vocabulary) == {token for token, count in holders.items() if count >= 3}
    elif option == "--max-vocabulary":
        assert sorted(map(holders.get, vocabulary)) == sorted(holders.values())[-50:]
    else:
        assert list(vocabulary) == ["Your", "thanks", "neverseen"]
        matrix = matrix[:, :2]  # a model knows only the tokens that its mail holds
    spamnb("train", "--model", model, "--method", "bernoulli", option, value)
    expected = reference_odds(BernoulliNB(), matrix, labels)
    assert log_odds(model, *sources) == pytest.approx(expected, abs=1e-6)
