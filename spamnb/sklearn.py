"""spamnb's tokens and its default method as scikit-learn estimators."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from spamnb.bayes.base import Floats, probabilities, spam_log_odds
from spamnb.bayes.sparse import without_zeros
from spamnb.errors import UsageError
from spamnb.extras import missing_extra
from spamnb.features.keys import pack
from spamnb.features.matrix import Matrix
from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from spamnb.scoring.verdict import HAM, SPAM
from spamnb.stores.texts.wrapping import as_message
from spamnb.training.fitting import fit
from spamnb.training.settings import Settings
from spamnb.training.vectors import named_counts

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data
except ImportError as error:
    raise ImportError(missing_extra("spamnb.sklearn", "sklearn")) from error

Messages = Iterable[bytes | str]


class MailVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Raw messages, or bare texts, to the sparse matrix of `spamnb vectorize`."""

    def __init__(
        self,
        *,
        binary: bool = False,
        min_count: int = 1,
        max_vocabulary: int | None = None,
        vocabulary: Sequence[str] | None = None,
    ) -> None:
        self.binary = binary
        self.min_count = min_count
        self.max_vocabulary = max_vocabulary
        self.vocabulary = vocabulary

    def fit(self, X: Messages, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Messages, y: object = None) -> csr_array:
        limits = {"min_count": self.min_count, "max_vocabulary": self.max_vocabulary}
        settings = Settings().changed(limits)
        counts, self.tokens_ = self._counts(X, settings, self.vocabulary)
        return counts

    def transform(self, X: Messages) -> csr_array:
        check_is_fitted(self)
        return self._counts(X, Settings(), self.tokens_)[0]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.tokens_, object)

    def _counts(
        self, messages: Messages, settings: Settings, vocabulary: Sequence[str] | None
    ) -> tuple[csr_array, list[str]]:
        if isinstance(messages, bytes | str) or getattr(messages, "ndim", 1) != 1:
            raise UsageError("give a list of messages, or one column of a table")
        bags = [tokenize(Message(as_message(each))) for each in messages]
        return named_counts(map(pack, bags), bags, settings, vocabulary, self.binary)


class SpamClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The default method, calibrated, on a matrix of counts.

    Spam is the class named "spam", or else the second in `classes_`, such as 1 or True.
    """

    def __init__(self, *, alpha: float | None = None, prior: str | float = "data") -> None:
        self.alpha = alpha
        self.prior = prior

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("the labels have only one class; give both ham and spam")
        names = _class_names(self.classes_.tolist())
        counts = _as_counts(X)
        rows, columns = counts.shape
        keys = np.arange(columns, dtype=np.uint64)
        matrix = Matrix.of(without_zeros(counts), keys, np.zeros((rows, len(NAMES)), np.int64))
        settings = Settings().changed({"alpha": self.alpha, "prior": self.prior})
        # The fit would drop the columns that no row holds, and ours must keep their places.
        fitted = fit(matrix, [names[number] for number in numbers], settings._replace(min_count=0))
        self.tables_, self.calibration_ = fitted.tables, fitted.calibration
        self._columns = [fitted.classes.index(name) for name in names]
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class."""
        likeliest = self._log_scores(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels

    def predict_proba(self, X: ArrayLike) -> Floats:
        return probabilities(self._log_scores(X))

    def decision_function(self, X: ArrayLike) -> Floats:
        """With two classes, the log-odds of the second; with more, a log score for each."""
        scores = self._log_scores(X)
        return spam_log_odds(scores) if len(self.classes_) == 2 else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on real numbers, as it sees only what is not 0
        return tags

    def _log_scores(self, X: ArrayLike) -> Floats:
        """A row a sample, and a column for each of `classes_`."""
        check_is_fitted(self)
        counts: Any = _as_counts(validate_data(self, X, accept_sparse="csr", reset=False))
        return self.calibration_.apply(self.tables_.log_scores(counts))[:, self._columns]


def _as_counts(features: Any) -> csr_array:
    """With no stored zeros, which the method would take for tokens that are present."""
    check_non_negative(features, "SpamClassifier")
    counts = csr_array(features, copy=True)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts


def _class_names(classes: list[object]) -> list[str]:
    """What a fit calls each class: ham, spam, and then numbers."""
    spam = next((n for n, name in enumerate(classes) if str(name).lower() == SPAM), 1)
    names = [HAM, *map(str, range(2, len(classes)))]
    names.insert(spam, SPAM)
    return names
