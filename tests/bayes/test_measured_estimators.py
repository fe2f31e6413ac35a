import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KernelDensity

from spamnb.bayes.base import Options, spam_log_odds
from spamnb.bayes.measured import fit_categorical, fit_gaussian, fit_kernel

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(3, size=150)
SAMPLES = RANDOM.normal(LABELS[:, None] * [1, 0.5], 1 + LABELS[:, None] / 2)


def test_height_weight_and_foot_size():
    men = [(6, 180, 12), (5.92, 190, 11), (5.58, 170, 12), (5.92, 165, 10)]
    women = [(5, 100, 6), (5.5, 150, 8), (5.42, 130, 7), (5.75, 150, 9)]
    scores = fit_gaussian(men + women, [0] * 4 + [1] * 4).log_scores([(6, 130, 8)])
    # The published figures come from rounded variances.
    assert_allclose(np.exp(scores[0]), [6.1984e-9, 5.3778e-4], rtol=1e-3)


def test_gaussian_equals_scikit_learns_with_unbiased_variances():
    theirs, sizes = GaussianNB(var_smoothing=0).fit(SAMPLES, LABELS), np.bincount(LABELS)
    theirs.var_ *= (sizes / (sizes - 1))[:, None]
    ours = fit_gaussian(SAMPLES, LABELS)
    assert_allclose(ours.log_scores(SAMPLES), theirs.predict_joint_log_proba(SAMPLES))


def test_kernel_is_near_scikit_learns_density():
    ours = fit_kernel(SAMPLES, LABELS).feature_scores(SAMPLES)
    for feature, label in np.ndindex(2, 3):
        values = SAMPLES[label == LABELS][:, [feature]]
        density = KernelDensity(bandwidth=1.06 * values.std(ddof=1) * len(values) ** -0.2)
        theirs = density.fit(values).score_samples(SAMPLES[:, [feature]])
        assert_allclose(ours[:, feature, label], theirs, rtol=0.01)


@pytest.mark.parametrize("alpha", [1.0, 0.1])
def test_categorical_equals_scikit_learns(alpha):
    values = np.abs(SAMPLES).astype(int)
    theirs = CategoricalNB(alpha=alpha).fit(values, LABELS).predict_joint_log_proba(values)
    assert_allclose(fit_categorical(values, LABELS, Options(alpha)).log_scores(values), theirs)


@pytest.mark.parametrize("fit", [fit_gaussian, fit_kernel, fit_categorical])
def test_constant_features_and_unseen_values_get_finite_scores(fit):
    tables = fit([[0, 5, 1], [0, 5, 2], [3, 5, 8], [4, 5, 9]], [0, 0, 1, 1])
    odds = spam_log_odds(tables.log_scores([[0, 5, 1], [4, 5, 9], [1000, 1000, 1000]]))
    assert np.isfinite(odds).all()
    assert odds[0] < 0 < odds[1]
