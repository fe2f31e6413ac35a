"""Estimators for a few measurements a sample: Gaussian, kernel density and categorical."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from spamnb.bayes.base import Floats, Options, log_prior, memberships

# As a share of a feature's variance over all classes. Without a floor, a feature that happens to
# be constant in one class would veto that class.
_VARIANCE_FLOOR = 0.01
_GRID_POINTS = 512
_GRID_REACH = 3  # kernel widths beyond the outermost samples
_LAST_PLACE = _GRID_POINTS - 1.000001  # just short of the last point, so that one lies above
_SILVERMAN_FACTOR, _SILVERMAN_POWER = 1.06, -0.2
_NO_VARIANCE = 1e-12


@dataclass(frozen=True)
class MeasuredTables:
    bias: Floats

    def feature_scores(self, features: Floats) -> Floats:
        """Log likelihoods by sample, feature and class."""
        raise NotImplementedError

    def log_scores(self, features: ArrayLike) -> Floats:
        scores: Floats = self.feature_scores(np.asarray(features, np.float64)).sum(axis=1)
        return scores + self.bias


@dataclass(frozen=True)
class GaussianTables(MeasuredTables):
    means: Floats
    variances: Floats

    def feature_scores(self, features: Floats) -> Floats:
        return _log_normal(features[:, :, None] - self.means, self.variances)


@dataclass(frozen=True)
class KernelTables(MeasuredTables):
    """Log densities on a grid, so that a score costs the same however much was learned."""

    lowest: Floats
    spacing: Floats
    log_densities: Floats

    def feature_scores(self, features: Floats) -> Floats:
        place = np.clip((features - self.lowest) / self.spacing, 0, _LAST_PLACE)
        below, feature = place.astype(np.intp), np.arange(features.shape[1])
        beyond = (place - below)[:, :, None]
        low, high = self.log_densities[feature, below], self.log_densities[feature, below + 1]
        scores: Floats = low + beyond * (high - low)
        return scores


@dataclass(frozen=True)
class CategoricalTables(MeasuredTables):
    log_probabilities: Floats
    """By feature, value and class. The last value stands for any that training never reached."""

    def feature_scores(self, features: Floats) -> Floats:
        values = np.clip(features.astype(np.intp), -1, self.log_probabilities.shape[1] - 1)
        return self.log_probabilities[np.arange(features.shape[1]), values]


def fit_gaussian(
    features: ArrayLike, labels: ArrayLike, options: Options = Options()
) -> GaussianTables:
    """P(feature | class) is a normal density with the class's mean and unbiased variance."""
    samples, members = np.asarray(features, np.float64), memberships(labels)
    means, variances = _moments(samples, members)
    return GaussianTables(log_prior(members, options.prior), means, variances)


def fit_kernel(
    features: ArrayLike, labels: ArrayLike, options: Options = Options()
) -> KernelTables:
    """P(feature | class) is the mean of normal densities, one centred on each of its n samples.

    Their width is 1.06 × the standard deviation × n ** -0.2 (Silverman's rule).
    """
    samples, members = np.asarray(features, np.float64), memberships(labels)
    sizes = members.sum(axis=0)
    widths = _SILVERMAN_FACTOR * np.sqrt(_moments(samples, members)[1]) * sizes**_SILVERMAN_POWER
    reach = _GRID_REACH * widths.max(axis=1)
    grids = np.linspace(samples.min(axis=0) - reach, samples.max(axis=0) + reach, _GRID_POINTS).T
    log_densities = np.empty((*grids.shape, len(sizes)))
    for feature, grid in enumerate(grids):
        for label, size in enumerate(sizes):
            centres, weights = _centres(samples[members[:, label] > 0, feature], grid)
            kernels = _log_normal(grid[:, None] - centres, widths[feature, label] ** 2)
            kernels += np.log(weights / size)
            peak = kernels.max(axis=1)
            log_densities[feature, :, label] = peak + np.log(
                np.exp(kernels - peak[:, None]).sum(axis=1)
            )
    prior = log_prior(members, options.prior)
    return KernelTables(prior, grids[:, 0], grids[:, 1] - grids[:, 0], log_densities)


def fit_categorical(
    features: ArrayLike, labels: ArrayLike, options: Options = Options()
) -> CategoricalTables:
    """P(value | class) = (samples with the value + alpha) / (samples + alpha × values).

    Each feature's values are numbered from 0.
    """
    samples, members = np.asarray(features, np.intp), memberships(labels)
    counts = np.zeros((samples.shape[1], samples.max() + 2, members.shape[1]))
    for feature, values in enumerate(samples.T):
        np.add.at(counts[feature], values, members)
    totals = members.sum(axis=0) + options.alpha * (samples.max(axis=0) + 1)[:, None, None]
    return CategoricalTables(
        log_prior(members, options.prior), np.log((counts + options.alpha) / totals)
    )


def _moments(samples: Floats, members: Floats) -> tuple[Floats, Floats]:
    """Means and variances, by feature and class."""
    sizes = members.sum(axis=0)
    means = samples.T @ members / sizes
    squares = ((samples[:, :, None] - means) ** 2 * members[:, None, :]).sum(axis=0)
    overall = samples.var(axis=0)[:, None]
    floor = np.where(overall > _NO_VARIANCE, _VARIANCE_FLOOR * overall, 1.0)
    return means, np.maximum(squares / np.maximum(sizes - 1, 1), floor)


def _centres(values: Floats, grid: Floats) -> tuple[Floats, Floats]:
    """Values that lie within a quarter of the grid's spacing share one kernel."""
    step = (grid[1] - grid[0]) / 4
    centres, weights = np.unique(np.round(values / step), return_counts=True)
    return centres * step, weights.astype(np.float64)


def _log_normal(distances: Floats, variances: Floats) -> Floats:
    return -0.5 * (distances**2 / variances + np.log(2 * np.pi * variances))
