"""`tables` and `vectorize`, against scikit-learn and against each other."""

import csv
import io
import json
import os
import shutil

import numpy as np
import pytest
from scipy.sparse import load_npz
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

import spamnb as api
from tests.evaluation.mailboxes import write_corpus
from tests.support import ROOT, SAMPLE, UNSEEN, mail, spamnb

PRIZE = UNSEEN / "spam-prize.eml"


def tables(model, *arguments):
    done = spamnb("tables", "--json", "--model", model, *arguments)
    return [json.loads(line) for line in done.stdout.splitlines()]


def vectorized(out, *arguments):
    """The dense matrix, the vocabulary, the labels and the sources."""
    spamnb("vectorize", "--out", out, *arguments)
    lists = [
        (out / f"{name}.txt").read_text().splitlines()
        for name in ("vocabulary", "labels", "sources")
    ]
    return load_npz(out / "matrix.npz").toarray(), *lists


@pytest.mark.parametrize(
    ("method", "reference"),
    [
        ("multinomial", MultinomialNB),
        ("bernoulli", BernoulliNB),
        ("complement", ComplementNB),
        ("tfidf", MultinomialNB),
    ],
)
def test_the_tables_are_those_of_scikit_learn(tmp_path, method, reference):
    corpus, model = tmp_path / "corpus", tmp_path / "model"
    write_corpus(corpus, 50, ["ham", "spam", "work", "ham"])
    opened = api.train(corpus, model=model, method=method, alpha=0.5, classes=["work"])
    vectors = api.vectorize(corpus, classes=["work"])
    features = vectors.matrix
    if method == "tfidf":
        features = TfidfTransformer(sublinear_tf=True).fit_transform(features)
    expected = reference(alpha=0.5, fit_prior=method != "complement").fit(features, vectors.labels)

    rows = tables(model)
    assert [row["token"] for row in rows] == vectors.vocabulary
    printed = [[row["log_probability"][name] for row in rows] for name in expected.classes_]
    assert printed == pytest.approx(expected.feature_log_prob_)
    priors = [row["log_prior"] for row in tables(model, "--priors")]
    assert priors == pytest.approx(expected.class_log_prior_)
    assert list(opened.tables().rows()) == rows


def test_the_weights_are_those_that_score_also_after_a_correction(model):
    spamnb("learn", "spam", UNSEEN / "ham-receipt.eml", "--model", model)
    weights = {row["token"]: row["weight"] for row in tables(model, SAMPLE, UNSEEN)}
    assert not any(token.startswith("#") for token in weights)
    raw = (UNSEEN / "ham-receipt.eml").read_bytes()
    shares = api.open_model(model).explain(raw).contributions
    ratios = [share / weights[token] for token, share in shares if share and token[0] != "("]
    assert len(ratios) > 50
    assert ratios == pytest.approx([ratios[0]] * len(ratios))  # the message's length factor


def test_the_short_table_and_single_tokens(sample_model):
    every = sorted(tables(sample_model), key=lambda row: row["weight"])
    printed = spamnb("tables", "--model", sample_model).stdout.decode()
    assert "Priors" in printed and len(printed.splitlines()) < 50
    for row in (every[0], every[-1]):
        assert f"{row['weight']:+.4f}" in printed
        assert tables(sample_model, "--token", row["token"]) == [row]
    assert tables(sample_model, "--token", "CLAIM")[0]["token"] == "claim"
    done = spamnb("tables", "--token", "zzyzx", "--model", sample_model, code=os.EX_NOINPUT)
    assert b"zzyzx" in done.stderr


def test_tokens_of_mail_that_is_gone_show_their_keys(tmp_path):
    corpus, model = shutil.copytree(SAMPLE, tmp_path / "corpus"), tmp_path / "model"
    spamnb("train", corpus, "--model", model)
    named = tables(model)
    shutil.rmtree(corpus)
    keyed = tables(model)
    assert all(row["token"].startswith("#") for row in keyed)
    assert sorted(row["weight"] for row in keyed) == sorted(row["weight"] for row in named)
    assert tables(model, SAMPLE) == named


def test_a_model_of_format_1_has_tables(tmp_path):
    model = shutil.copytree(ROOT / "tests/formats/1/model", tmp_path / "model")
    assert tables(model, SAMPLE, "--token", "claim")[0]["weight"] > 0
    assert len(tables(model)) > 100


def test_no_cell_is_a_formula(tmp_path):
    write_corpus(tmp_path, 30)
    (tmp_path / "spam/formula.eml").write_bytes(mail('=SUM(A1) +1 -1 @A ;=1+1 ",=A1 ＝cmd', "=A1"))
    spamnb("train", tmp_path, "--method", "multinomial", "--model", tmp_path / "model")
    printed = spamnb("tables", "--csv", "--model", tmp_path / "model").stdout.decode()
    header, *rows = csv.reader(io.StringIO(printed))
    assert header == ["token", "log_probability_ham", "log_probability_spam"]
    assert [[token, float(ham), float(spam)] for token, ham, spam in rows] == [
        [row["token"], *row["log_probability"].values()] for row in tables(tmp_path / "model")
    ]
    assert '\n"shape:;=0+0",' in printed
    assert not any(token[0] in "=+-@" for token, *_ in rows)


def test_a_method_without_tokens_says_so(model):
    spamnb("train", "--method", "gaussian", "--model", model)
    assert b"measurements" in spamnb("tables", "--model", model, code=os.EX_USAGE).stderr


@pytest.mark.parametrize("option", [[], ["--unlabelled"]])
def test_a_vocabulary_fixes_the_columns_of_unlabelled_mail(tmp_path, option):
    _, learned, _, _ = vectorized(tmp_path / "training", SAMPLE)
    wanted = ["zzyzx", "claim", *learned[::-2], "claim"]
    (tmp_path / "wanted").write_text("\n".join(wanted))
    matrix, vocabulary, labels, sources = vectorized(
        tmp_path / "test", *option, UNSEEN, "--vocabulary", tmp_path / "wanted"
    )
    assert (vocabulary, labels) == (wanted, [""] * 6)
    tokens = spamnb("tokens", PRIZE).stdout.decode().splitlines()
    assert matrix[sources.index(str(PRIZE))].tolist() == [tokens.count(each) for each in wanted]


def test_vectorize_takes_the_mail_that_train_takes(tmp_path):
    box, model = tmp_path / "Maildir", tmp_path / "model"
    copy = mail("sent twice")
    relayed = b"Received: from far.example by mx.example\n" + copy
    for name, raw in {
        "cur/1:2,S": relayed,
        "cur/2:2,S": copy,
        "cur/3:2,S": b"Received: from other.example by mx.example\n" + relayed,
        "new/4": mail("still unread"),
        ".Sent/cur/5:2,S": mail("my own words"),
        ".Junk/cur/6:2,": mail("cheap pills"),
    }.items():
        for part in ("cur", "new", "tmp"):
            ((box / name).parent.parent / part).mkdir(parents=True, exist_ok=True)
        (box / name).write_bytes(raw)
    matrix, vocabulary, labels, sources = vectorized(tmp_path / "out", box, "--binary")
    assert dict(zip(labels, sources, strict=True)) == {
        "ham": str(box / "cur/2:2,S"),
        "spam": str(box / ".Junk/cur/6:2,"),
    }
    assert np.unique(matrix).tolist() == [0, 1] and len(matrix) == 2
    spamnb("train", box, "--method", "multinomial", "--model", model)
    assert [row["token"] for row in tables(model)] == vocabulary
