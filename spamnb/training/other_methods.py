"""Fit any method but the default. Only these need SciPy, which is slow to import."""

from collections.abc import Callable
from typing import Any

from spamnb.bayes import measured, textbook
from spamnb.bayes.base import Fitted, Floats, Labels, Options
from spamnb.bayes.calibration import cross_validated
from spamnb.bayes.semi_supervised import fit_with_unlabelled
from spamnb.bayes.word_tables import WordTables
from spamnb.features.matrix import Matrix
from spamnb.scoring.measured import measured_features
from spamnb.training.methods import METHODS

ESTIMATORS: dict[str, Callable[[Any, Any, Options], Any]] = {
    "bernoulli": textbook.fit_bernoulli,
    "multinomial": textbook.fit_multinomial,
    "tfidf": textbook.fit_tfidf,
    "complement": textbook.fit_complement,
    "gaussian": measured.fit_gaussian,
    "kernel": measured.fit_kernel,
    "categorical": measured.fit_categorical,
}


def fit_and_validate(
    matrix: Matrix, labels: Labels, method: str, options: Options
) -> tuple[Any, Floats]:
    """The tables, and each labelled row's held-out scores. Unlabelled rows have a negative label."""
    estimator = ESTIMATORS[method]
    features: Any = matrix.counts
    if METHODS[method].measured:
        features = measured_features(method, matrix.measurements.tolist())
    unlabelled = None
    if (labels < 0).any():
        features, unlabelled, labels = (
            features[labels >= 0],
            features[labels < 0],
            labels[labels >= 0],
        )

    def fitted(known: Any, classes: Labels) -> Fitted:
        if unlabelled is None:
            plain: Fitted = estimator(known, classes, options)
            return plain
        return fit_with_unlabelled(estimator, known, classes, unlabelled, options)

    def held_out(training: Labels, test: Labels) -> Floats:
        known = features[training]
        tables = fitted(known, labels[training])
        if isinstance(tables, WordTables) and unlabelled is None:
            tables = tables.knowing_only(known.indices)
        scores: Floats = tables.log_scores(features[test])
        return scores

    return fitted(features, labels), cross_validated(held_out, labels)
