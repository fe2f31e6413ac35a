"""From a matrix of labelled messages and the settings to the bytes of the tables."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from spamnb.bayes import measured, textbook
from spamnb.bayes.base import SPAM, Fitted, Floats, Labels, Options, spam_log_odds
from spamnb.bayes.calibration import Calibration, cross_validated, fit_calibration
from spamnb.bayes.error_weighted import fit_with_held_out
from spamnb.bayes.semi_supervised import fit_with_unlabelled
from spamnb.bayes.weighting import PRESENCE
from spamnb.bayes.word_tables import WordTables
from spamnb.errors import UsageError
from spamnb.features import tokenizer
from spamnb.features.matrix import Matrix
from spamnb.features.tokenizer import token_key
from spamnb.scoring.measured import measured_fact, measured_features
from spamnb.scoring.scorer import correction_token
from spamnb.scoring.tables import encode_tables
from spamnb.training.settings import DEFAULT_METHOD, MEASURED_METHODS, TEXTBOOK_METHODS, Settings

ESTIMATORS: dict[str, Callable[[Any, Any, Options], Any]] = {
    "bernoulli": textbook.fit_bernoulli,
    "multinomial": textbook.fit_multinomial,
    "tfidf": textbook.fit_tfidf,
    "complement": textbook.fit_complement,
    "gaussian": measured.fit_gaussian,
    "kernel": measured.fit_kernel,
    "categorical": measured.fit_categorical,
}
_UNLABELLED = -1


class Fit(NamedTuple):
    classes: list[str]
    messages: list[int]
    settings: Settings
    matrix: Matrix
    """With the vocabulary that the settings allow."""
    tables: WordTables | measured.MeasuredTables
    calibration: Calibration = Calibration()
    error_rates: tuple[float, ...] = ()
    """The shares of ham lost and of spam missed, among held-out scores."""

    def encoded(self, corrections: Mapping[bytes, str] = {}) -> bytes:
        """`corrections` gives the class of each corrected message, by its bag's fingerprint."""
        facts, tables = self._facts(len(corrections)), self.tables
        if isinstance(tables, WordTables):
            facts["weighting"] = tables.weighting
            ratios = (tables.weights[:, 1:] - tables.weights[:, :1]) * self.calibration.slope
            columns = [*ratios.T, self.matrix.document_counts()]
            if tables.idf is not None:
                columns.append(tables.idf)
            # TF-IDF scales by every known token; otherwise one with no weight need not be known.
            kept = np.logical_or(ratios.any(axis=1), tables.idf is not None)
            keys = self.matrix.keys[kept].tolist()
            rows = [column[kept].tolist() for column in columns]
        else:
            facts["measured"] = measured_fact(tables)
            keys, rows = [], [[] for _ in self.classes]
        facts["vocabulary"] = str(len(keys))
        numbers = [self.classes.index(label) for label in corrections.values()]
        keys += map(token_key, map(correction_token, corrections))
        return encode_tables(facts, keys, [chain(row, numbers) for row in rows])

    def _facts(self, corrections: int) -> dict[str, str]:
        settings, bias = self.settings, self.calibration.apply(self.tables.bias[None, :])[0]
        facts = {
            "tokenizer": tokenizer.VERSION,
            "method": settings.method,
            "classes": " ".join(self.classes),
            "messages": " ".join(map(str, self.messages)),
            "corrections": corrections,
            "min_messages": settings.min_messages,
            "alpha": settings.smoothing,
            "prior": settings.prior,
            "threshold": settings.spam_above,
            "unsure_above": "" if settings.unsure_above is None else settings.unsure_above,
            "calibrated": int(settings.calibrated),
            "min_count": settings.min_count,
            "max_vocabulary": settings.max_vocabulary or "",
            "word_list": len(settings.vocabulary or ()),
            "error_rates": " ".join(map(str, self.error_rates)),
            "weighting": "",
            "slope": self.calibration.slope,
            "bias": " ".join(map(str, (bias[1:] - bias[0]).tolist())),
        }
        return {name: str(value) for name, value in facts.items()}


def fit(matrix: Matrix, names: Sequence[str | None], settings: Settings) -> Fit:
    """`names` has each row's class, or None for unlabelled mail."""
    classes = ["ham", "spam", *sorted({name for name in names if name} - {"ham", "spam"})]
    numbers = {None: _UNLABELLED} | {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers[name] for name in names], np.intp)
    messages = np.bincount(labels[labels >= 0], minlength=len(classes)).tolist()
    if _UNLABELLED in labels and settings.method not in TEXTBOOK_METHODS:
        matrix, labels = matrix.rows(np.flatnonzero(labels >= 0)), labels[labels >= 0]
    lengths = np.diff(matrix.counts.indptr)
    matrix = matrix.restricted(settings.min_count, settings.max_vocabulary, settings.vocabulary)
    has_features = len(matrix.keys) or settings.method in MEASURED_METHODS
    if not has_features and min(messages[:2]) >= settings.min_messages:
        raise UsageError("no token is left; lower --min-count, or give --vocabulary more words")
    if not all(messages) or not has_features:
        empty = WordTables(
            np.zeros((len(matrix.keys), len(classes))), np.zeros(len(classes)), PRESENCE
        )
        return Fit(classes, messages, settings, matrix, empty)

    options = Options(settings.smoothing, settings.prior)
    tables: WordTables | measured.MeasuredTables
    if settings.method == DEFAULT_METHOD:
        tables, held_out = fit_with_held_out(matrix.counts, labels, options, lengths)
    else:
        tables, held_out = _fit_and_validate(matrix, labels, settings.method, options)
    labels = labels[labels >= 0]
    calibration = (
        fit_calibration(held_out, labels, settings.prior) if settings.calibrated else Calibration()
    )
    called_spam = spam_log_odds(calibration.apply(held_out)) > settings.spam_above
    rates = (
        float(called_spam[labels != SPAM].mean()),
        float((~called_spam[labels == SPAM]).mean()),
    )
    return Fit(classes, messages, settings, matrix, tables, calibration, rates)


def _fit_and_validate(
    matrix: Matrix, labels: Labels, method: str, options: Options
) -> tuple[Any, Floats]:
    estimator = ESTIMATORS[method]
    features: Any = matrix.counts
    if method in MEASURED_METHODS:
        features = measured_features(method, matrix.measurements.tolist())
    unlabelled = None
    if _UNLABELLED in labels:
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
            tables = tables.knowing_only(known)
        scores: Floats = tables.log_scores(features[test])
        return scores

    return fitted(features, labels), cross_validated(held_out, labels)
