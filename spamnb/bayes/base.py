"""What every estimator takes and gives. Class 0 is ham and class 1 is spam."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Counts = Any  # what `csr_array` accepts: a row a sample, a column a token
Floats = NDArray[np.float64]
Labels = NDArray[np.intp]
Flags = NDArray[np.bool_]
SPAM = 1


class Options(NamedTuple):
    alpha: float = 1.0
    """Added to every count: 1 is Laplace smoothing, and less is Lidstone's."""
    prior: str | float = "data"
    """"data", "uniform", or the probability of spam."""


class Fitted(Protocol):
    def log_scores(self, features: ArrayLike) -> Floats:
        """A row a sample and a column a class: log prior plus log likelihood."""


def class_names(names: Iterable[str | None]) -> list[str]:
    """In the order of their numbers: ham, spam, and then any others by the alphabet."""
    return ["ham", "spam", *sorted({name for name in names if name} - {"ham", "spam"})]


def class_numbers(labels: ArrayLike) -> Labels:
    """From class numbers, booleans that say "spam", or the names of classes."""
    given = np.asarray(labels)
    if given.dtype.kind not in "UO":
        return given.astype(np.intp)
    names = given.tolist()
    if not all(isinstance(name, str) and name for name in names):
        raise ValueError("every sample needs a class's name, such as ham or spam, or its number")
    numbers = {name: number for number, name in enumerate(class_names(names))}
    return np.array([numbers[name] for name in names], np.intp)


def memberships(labels: ArrayLike) -> Floats:
    """A row a sample and a column a class, from labels or from shares already so laid out."""
    given = np.asarray(labels)
    if given.ndim == 2:
        return given.astype(np.float64)
    numbers = class_numbers(given)
    rows: Floats = np.eye(max(int(numbers.max()), SPAM) + 1)[numbers]
    return rows


def log_prior(members: Floats, prior: str | float) -> Floats:
    """log P(class), for each class. `prior` is as in `Options`."""
    sizes: Floats = members.sum(axis=0)
    if prior == "uniform":
        sizes = np.ones_like(sizes)
    elif prior != "data":
        # The classes that are not spam share the rest as they do in the data.
        sizes[SPAM] = 0
        sizes *= (1 - float(prior)) / sizes.sum()
        sizes[SPAM] = float(prior)
    shares: Floats = sizes / sizes.sum()
    return np.log(shares)


def spam_log_odds(log_scores: Floats) -> Floats:
    """Spam against all other classes together."""
    rest: Floats = np.logaddexp.reduce(np.delete(log_scores, SPAM, axis=1), axis=1)
    return log_scores[:, SPAM] - rest


def probabilities(log_scores: Floats) -> Floats:
    """Each row's exp(score) / Σ exp(score), which is P(class | sample)."""
    relative = np.exp(log_scores - log_scores.max(axis=1, keepdims=True))
    shares: Floats = relative / relative.sum(axis=1, keepdims=True)
    return shares
