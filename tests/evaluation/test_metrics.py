import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from spamnb.evaluation import metrics
from spamnb.evaluation.logistic import INVERSE_PENALTY, logistic_log_odds, unit_presence

CLASSES = ["ham", "spam", "work"]
ANSWERS = [*CLASSES, "unsure"]


@given(st.lists(st.tuples(st.sampled_from(CLASSES), st.sampled_from(ANSWERS)), min_size=1))
def test_the_confusion_matrix_and_the_measures_by_class(pairs):
    labels, verdicts = np.array(pairs).T
    ours = metrics.confusion(labels, verdicts, CLASSES, ANSWERS)
    theirs = reference.confusion_matrix(labels, verdicts, labels=ANSWERS)
    assert [list(row.values()) for row in ours.values()] == theirs[:3].tolist()
    assert_allclose(
        np.transpose([metrics.class_measures(labels, verdicts, name) for name in CLASSES]),
        reference.precision_recall_fscore_support(
            labels, verdicts, labels=CLASSES, zero_division=0
        ),
    )


@given(*[st.lists(st.integers(-5, 5), min_size=1)] * 2)
def test_ranking_with_ties(ham, spam):
    is_spam, scores = np.repeat([False, True], [len(ham), len(spam)]), np.array(ham + spam, float)
    area = reference.roc_auc_score(is_spam, scores)
    assert metrics.ranking_error(is_spam, scores) == pytest.approx(100 * (1 - area), abs=1e-9)
    lost, caught, _ = reference.roc_curve(is_spam, scores, drop_intermediate=False)
    assert_allclose(metrics.trade_off(is_spam, scores), [100 * lost, 100 - 100 * caught], atol=1e-9)


@pytest.mark.parametrize(("count", "total"), [(0, 1), (0, 300), (3, 1000), (20, 40), (7, 7)])
def test_confidence_intervals(count, total):
    rate = metrics.rate(np.arange(total) < count)
    assert rate[:3] == (count, total, pytest.approx(100 * count / total))
    assert_allclose(rate[3:], 100 * np.array(binomtest(count, total).proportion_ci()), rtol=1e-6)


def test_reliability():
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 3, 500)
    is_spam = random.random(500) < expit(log_odds / 2)
    ours = [(rate.percent / 100, mean) for mean, rate in metrics.reliability(is_spam, log_odds)]
    assert_allclose(np.transpose(ours), calibration_curve(is_spam, expit(log_odds), n_bins=10))


def test_logistic_regression():
    random = np.random.default_rng(0)
    is_spam = random.random(120) < 0.4
    counts = random.poisson(random.gamma(0.3, size=(2, 200))[is_spam.astype(int)])
    features = unit_presence(csr_array(counts))
    assert_allclose(features.toarray(), normalize(counts > 0))
    theirs = LogisticRegression(C=INVERSE_PENALTY, tol=1e-10).fit(features[:80], is_spam[:80])
    ours = logistic_log_odds(features[:80], is_spam[:80], features[80:])
    assert_allclose(ours, theirs.decision_function(features[80:]), atol=0.01)
