import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array, random_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

from spamnb.bayes.base import Options, probabilities, spam_log_odds
from spamnb.bayes.semi_supervised import fit_with_unlabelled
from spamnb.bayes.textbook import fit_bernoulli, fit_complement, fit_multinomial, fit_tfidf

ESTIMATORS = [fit_bernoulli, fit_multinomial, fit_tfidf, fit_complement]


def samples(classes):
    random = np.random.default_rng(classes)
    labels = random.integers(classes, size=60)
    return random.poisson(random.gamma(0.5, size=(classes, 40))[labels]), labels


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("alpha", [1.0, 0.05])
@pytest.mark.parametrize(
    ("fit", "reference"),
    [
        (fit_bernoulli, BernoulliNB),
        (fit_multinomial, MultinomialNB),
        (fit_tfidf, MultinomialNB),
        (fit_complement, ComplementNB),
    ],
)
def test_scores_equal_scikit_learns(fit, reference, alpha, classes):
    counts, labels = samples(classes)
    known, unseen = counts[:40], counts[40:]
    ours = fit(known, labels[:40], Options(alpha)).log_scores(unseen)
    if fit is fit_tfidf:
        tfidf = TfidfTransformer(sublinear_tf=True).fit(known)
        known, unseen = tfidf.transform(known), tfidf.transform(unseen)
    theirs = reference(alpha=alpha).fit(known, labels[:40])
    assert_allclose(ours, theirs.predict_joint_log_proba(unseen))
    assert_allclose(probabilities(ours), theirs.predict_proba(unseen))


def test_the_worked_example():
    tables = fit_multinomial([[80, 60, 10], [5, 10, 100]], [1, 0], Options(alpha=1, prior=0.4))
    ham, spam = tables.log_scores([[2, 1, 0]])[0]
    assert (round(spam, 2), round(ham, 2)) == (-3.11, -8.84)


@pytest.mark.parametrize("fit", ESTIMATORS)
def test_a_vocabulary_of_100_000_words_does_not_underflow(fit):
    counts = csr_array(random_array((10, 100_000), density=0.3, rng=0).ceil())
    labels = np.arange(10) % 2
    scores = fit(counts, labels).log_scores(counts)
    assert np.isfinite(scores).all()
    assert ((spam_log_odds(scores) > 0) == labels).all()
    assert_allclose(probabilities(scores).sum(axis=1), 1)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("fit", ESTIMATORS)
def test_unlabelled_samples_teach_words_that_the_labelled_lack(fit, classes):
    def with_words(first, second):
        return np.hstack([first * np.eye(classes), second * np.eye(classes)])

    unlabelled = np.tile(with_words(1, 1), (20, 1))
    tables = fit_with_unlabelled(fit, with_words(1, 0), range(classes), unlabelled)
    assert (probabilities(tables.log_scores(with_words(0, 1))).diagonal() > 0.75).all()


@pytest.mark.parametrize("unlabelled", [np.zeros((0, 3)), [[0, 0, 0]], [[0, 0, 1]], [[1, 0, 0]]])
def test_unlabelled_samples_that_say_little_leave_the_labels_standing(unlabelled):
    counts = [[3, 0, 0], [0, 3, 0]]
    scores = fit_with_unlabelled(fit_multinomial, counts, [0, 1], unlabelled).log_scores(counts)
    assert list(np.sign(spam_log_odds(scores))) == [-1, 1]
