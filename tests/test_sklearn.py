import os
import pickle
import shlex
import subprocess
import sys
import tomllib

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import spamnb
from spamnb import extras
from spamnb.mail.identity import digest
from spamnb.sklearn import MailVectorizer, SpamClassifier
from tests.evaluation.mailboxes import text, write_corpus
from tests.support import ROOT, SAMPLE, UNSEEN

PATHS = sorted(SAMPLE.glob("*/*.eml"))
MAIL, LABELS = [path.read_bytes() for path in PATHS], [path.parent.name for path in PATHS]


def pipeline():
    return make_pipeline(MailVectorizer(), SpamClassifier())


def test_a_pipeline_is_cross_validated_and_searched():
    assert cross_val_score(pipeline(), MAIL, LABELS, cv=3, scoring="roc_auc").min() > 0.9
    grid = {"mailvectorizer__min_count": [1, 2], "spamclassifier__alpha": [0.1, 1]}
    search = GridSearchCV(pipeline(), grid, cv=2, error_score="raise").fit(MAIL, LABELS)
    assert pickle.loads(pickle.dumps(search)).score(MAIL, LABELS) > 0.9


def test_the_transformer_gives_the_matrix_of_vectorize():
    vectors = spamnb.vectorize(SAMPLE, min_count=2)
    mail = [(SAMPLE / source).read_bytes() for source in vectors.sources]
    vectorizer = MailVectorizer(min_count=2).fit(mail)
    assert vectorizer.get_feature_names_out().tolist() == vectors.vocabulary
    assert np.array_equal(vectorizer.transform(mail[:5]).toarray(), vectors.matrix[:5].toarray())


def test_the_classifier_is_the_default_method(tmp_path):
    """On what the matrix shows in full: learned mail with no dates, in the order of `train`."""
    paths = write_corpus(tmp_path / "corpus", 60, day=lambda *_: None)
    paths.sort(key=lambda path: digest(path.read_bytes()))
    mail, labels = [path.read_bytes() for path in paths], [path.parent.name for path in paths]
    model = spamnb.train(tmp_path / "corpus", model=tmp_path / "model")
    expected = [model.score(raw).log_odds for raw in mail]
    assert pipeline().fit(mail, labels).decision_function(mail) == pytest.approx(expected)


def test_unseen_mail_is_predicted():
    unseen = sorted(UNSEEN.iterdir())
    predicted = pipeline().fit(MAIL, LABELS).predict([path.read_bytes() for path in unseen])
    assert predicted.tolist() == [path.name.partition("-")[0] for path in unseen]


@pytest.mark.parametrize(("ham", "spam"), [(0, 1), (False, True), ("wanted", "spam")])
def test_bare_texts_under_any_labels(ham, spam):
    texts = [text(label, number) for number in range(40) for label in ("ham", "spam")]
    fitted = pipeline().fit(texts[:60], [ham, spam] * 30)
    chances = fitted.predict_proba(texts[60:])[:, fitted.classes_.tolist().index(spam)]
    assert roc_auc_score([0, 1] * 10, chances) > 0.8


def test_the_conventions_of_scikit_learn():
    excused = {"check_decision_proba_consistency": "it gives negative counts"}
    check_estimator(SpamClassifier(), expected_failed_checks=excused, on_skip=None)


def test_without_scikit_learn_the_error_gives_the_command(tmp_path):
    (tmp_path / "sklearn.py").write_text("raise ImportError")
    done = subprocess.run(
        [sys.executable, "-c", "import spamnb.sklearn"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    command = shlex.split(done.stderr.rpartition("install it with: ")[2])
    assert "install" in command and sys.executable in command
    assert command[-1] == extras.REQUIREMENTS["sklearn"]


def test_under_pipx_the_command_is_pipx(tmp_path, monkeypatch):
    (tmp_path / "spamnb").mkdir()
    (tmp_path / "spamnb" / "pipx_metadata.json").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "spamnb"))
    assert "pipx inject spamnb 'matplotlib" in str(extras.missing_extra("--report", "report"))


def test_the_commands_install_what_the_extras_hold():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    del declared["dev"]
    assert declared == {extra: [package] for extra, package in extras.REQUIREMENTS.items()}
