"""The default estimator on generated counts: what it doubts, and what it never does."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from spamnb.bayes.base import Options, spam_log_odds
from spamnb.bayes.counting import Rows
from spamnb.bayes.cuts import periods_of
from spamnb.bayes.error_weighted import DEFAULT_ALPHA, Context, estimate, fit_error_weighted
from spamnb.bayes.intervals import interval
from spamnb.bayes.measured import fit_categorical, fit_gaussian, fit_kernel
from spamnb.bayes.textbook import fit_bernoulli, fit_complement, fit_multinomial, fit_tfidf
from spamnb.training.settings import Settings

OPTIONS = Options(DEFAULT_ALPHA)
HAM_WORDS, SPAM_WORDS, NEWS_WORDS = np.random.default_rng(0).normal(size=(3, 600))


def draw(seed, *groups):
    """Each group is how much its messages like each word, and their number."""
    chances = np.vstack([np.tile(0.04 * np.exp(likes), (count, 1)) for likes, count in groups])
    return csr_array(np.random.default_rng(seed).random(chances.shape) < chances)


def junked(found, likes):
    scores = found.calibration.apply(found.tables.log_scores(draw(99, (likes, 1000))))
    return (spam_log_odds(scores) > Settings().spam_above).mean()


@pytest.mark.parametrize(
    ("spam_as_ham", "ham_as_spam"), [(0, 0), (15, 0), (180, 0), (0, 30), (60, 30)]
)
def test_misfiled_mail_is_set_aside_and_does_no_harm(spam_as_ham, ham_as_spam):
    truth = np.repeat([0, 1], [900, 300])
    labels = truth.copy()
    labels[:ham_as_spam], labels[900 : 900 + spam_as_ham] = 1, 0
    found = estimate(Rows.of(draw(1, (HAM_WORDS, 900), (SPAM_WORDS, 300))), labels, OPTIONS)
    assert not found.set_aside[labels == truth].any()
    assert found.set_aside.sum() >= 0.95 * (spam_as_ham + ham_as_spam)
    assert junked(found, SPAM_WORDS) > 0.95
    assert junked(found, HAM_WORDS) == 0


def test_recent_newsletters_that_resemble_a_thin_junk_are_not_doubted():
    news = 0.7 * SPAM_WORDS + 0.7 * NEWS_WORDS
    counts = draw(2, (HAM_WORDS, 900), (news, 150), (SPAM_WORDS, 30))
    dates = np.concatenate([np.arange(1050.0), np.linspace(900, 1050, 30)])
    found = estimate(Rows.of(counts), np.repeat([0, 1], [1050, 30]), OPTIONS, Context(dates=dates))
    assert not found.set_aside.any()
    assert junked(found, news) < 0.05
    assert junked(found, SPAM_WORDS) > 0.5


def test_copies_of_a_few_ham_do_not_make_other_ham_spam():
    distinct = draw(7, (HAM_WORDS, 4), (SPAM_WORDS, 400))
    rows = np.r_[np.repeat(np.arange(4), 10), np.arange(4, 404)]
    found = estimate(Rows.of(distinct[rows]), np.repeat([0, 1], [40, 400]), OPTIONS)
    assert junked(found, HAM_WORDS) < 0.05


def test_labels_that_mean_nothing_are_not_doubted():
    labels = np.random.default_rng(3).integers(2, size=600)
    assert not estimate(Rows.of(draw(3, (HAM_WORDS, 600))), labels, OPTIONS).set_aside.any()


@settings(max_examples=15)
@given(st.sets(st.integers(0, 11)))
def test_a_vouched_label_is_never_doubted(kept):
    labels = np.repeat([0, 1], [112, 100])
    vouched = np.isin(np.arange(212), list(kept))
    counts = draw(4, (SPAM_WORDS, 12), (HAM_WORDS, 100), (SPAM_WORDS, 100))
    found = estimate(Rows.of(counts), labels, OPTIONS, Context(vouched))
    assert set(np.flatnonzero(found.set_aside)) <= set(range(12)) - kept
    assert len(kept) > 2 or found.set_aside.sum() >= 6


@settings(max_examples=60)
@given(
    st.integers(0, 30).flatmap(
        lambda more: st.tuples(
            arrays(np.int16, (more + 2, 5), elements=st.integers(0, 2)),
            st.lists(st.integers(0, 2), min_size=more, max_size=more),
        )
    ),
    st.sampled_from([1e-100, DEFAULT_ALPHA, 1e9]),
)
def test_any_counts_give_finite_scores_and_the_same_ones_twice(sample, alpha):
    counts, labels = sample[0], np.array([0, 1, *sample[1]])
    first, second = (estimate(Rows.of(counts), labels, Options(alpha)) for _ in range(2))
    assert_array_equal(first.tables.weights, second.tables.weights)
    assert first.calibration == second.calibration
    assert first.calibration.slope > 0
    assert np.isfinite(first.calibration.apply(first.tables.log_scores(counts))).all()


@given(st.permutations(range(40)), st.integers(1, 39))
def test_within_a_class_a_later_message_is_in_no_earlier_period(arrival, spam):
    labels, arrival = (np.arange(40) < spam).astype(int), np.array(arrival)
    periods = periods_of(labels, arrival)
    for label in (0, 1):
        assert (np.diff(periods[arrival][labels[arrival] == label]) >= 0).all()


def test_a_forecast_knows_nothing_of_a_later_campaign():
    counts = draw(5, (HAM_WORDS, 500), (SPAM_WORDS, 200), (HAM_WORDS / 2 + NEWS_WORDS, 50))
    labels, dates = np.repeat([0, 1], [500, 250]), np.r_[np.arange(500) / 2, np.arange(250)]
    found = estimate(Rows.of(counts), labels, OPTIONS, Context(dates=dates))
    assert found.tested[-50:].all()
    assert np.median(spam_log_odds(found.forecasts[-50:])) < 0
    assert (spam_log_odds(found.tables.log_scores(counts[-50:])) > 0).all()


@pytest.mark.parametrize(
    "fit",
    [
        *(fit_bernoulli, fit_multinomial, fit_tfidf, fit_complement),
        *(fit_error_weighted, fit_gaussian, fit_kernel, fit_categorical),
    ],
)
def test_names_of_classes_serve_as_labels(fit):
    counts, numbers = np.random.default_rng(6).poisson(1, (30, 8)), np.arange(30) % 3
    names = [["ham", "spam", "family"][number] for number in numbers]
    assert_allclose(fit(counts, names).log_scores(counts), fit(counts, numbers).log_scores(counts))
    with pytest.raises(ValueError, match="needs a class"):
        fit(counts, ["", *names[1:]])


def test_the_interval_is_the_exact_one():
    assert interval(0, 100) == pytest.approx((0, 1 - 0.025 ** (1 / 100)))
    assert interval(5, 10) == pytest.approx((0.1871, 0.8129), abs=1e-4)
    assert interval(0, 0) == (0, 1)


def test_misfiled_spam_older_than_all_ham_does_not_spoil_the_forecasts():
    counts = draw(8, (SPAM_WORDS, 100), (HAM_WORDS, 600), (SPAM_WORDS, 200))
    dates = np.r_[np.arange(100), 100 + np.arange(600), np.arange(200) * 2]
    labels = np.repeat([0, 1], [700, 200])
    found = estimate(Rows.of(counts), labels, OPTIONS, Context(dates=dates))
    first_ham = ~found.tested & ~found.set_aside & (labels == 0)
    assert found.set_aside[:100].all()
    assert first_ham.sum() >= 20
    odds = spam_log_odds(found.calibration.apply(found.forecasts))
    assert (odds[labels[found.tested] == 0] < Settings().spam_above).all()
