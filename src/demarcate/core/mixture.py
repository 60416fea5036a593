"""A Gaussian mixture whose components share one full covariance: mclust's EEE model.

With a shared covariance the log-densities differ by a linear function, and the covariance follows from the
means, so an iteration costs rows × dimensions × components and no more.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from demarcate.core.parallel import in_threads, one_blas_thread

Floats = NDArray[np.floating]

_RIDGE = 1e-6


@dataclass(frozen=True)
class Mixture:
    weights: Floats
    """(components,)"""
    means: Floats
    """(components, dimensions)"""
    covariance: Floats
    log_likelihood: float
    """Summed over the rows that were fitted."""

    def posteriors(self, x: Floats) -> Floats:
        """Each row's probability of each component: (rows, components)."""
        centre = self.weights @ self.means
        slopes, offsets = _discriminants(self.weights, self.means - centre, self.covariance)
        precision = np.result_type(x, np.float32)
        logits = slopes.astype(precision) @ (x - centre.astype(precision)).T
        logits += offsets.astype(precision)[:, None]
        return _softmax(logits)[0].T.astype(np.float32, copy=False)


def k_means(x: Floats, n_clusters: int, rng: np.random.Generator, iterations: int = 10) -> NDArray[np.intp]:
    """Labels after a few Lloyd steps from greedy k-means++ centres, as a start for something better."""
    columns = np.ascontiguousarray((x - x.mean(axis=0)).T, dtype=np.float32)
    norms = np.einsum("ij,ij->j", columns, columns)

    def squared_distances(centres: Floats) -> Floats:
        squares = -2 * centres @ columns
        squares += norms
        squares += (centres**2).sum(axis=1, keepdims=True)
        return np.maximum(squares, 0, out=squares)

    centres = np.empty((n_clusters, len(columns)), dtype=np.float32)
    nearest = np.full(len(x), np.inf, dtype=np.float32)
    candidates = rng.integers(len(x), size=1)
    for index in range(n_clusters):
        options = np.minimum(nearest, squared_distances(columns[:, candidates].T))
        best = options.sum(axis=1).argmin()
        centres[index], nearest = columns[:, candidates[best]], options[best]
        cumulative = np.cumsum(nearest, dtype=np.float64)
        candidates = np.searchsorted(cumulative, rng.random(3) * cumulative[-1])
    for _ in range(iterations):
        members = _least_in_columns(squared_distances(centres))
        sizes = members.sum(axis=1, keepdims=True)
        centres = np.where(sizes > 0, members @ columns.T / np.maximum(sizes, 1), centres)
    return squared_distances(centres).argmin(axis=0)


def fit_mixtures(
    views: Sequence[Floats], sizes: Sequence[int], *, rng: np.random.Generator, tolerance: float = 1e-4
) -> list[Mixture]:
    """A mixture of each size on each view, from a k-means start. `tolerance` is in log-likelihood per row."""

    def fit(piece: tuple[Floats, int, np.random.Generator]) -> Mixture:
        x, size, own_rng = piece
        return _Whitened(x).fit(_one_hot(k_means(x, size, own_rng), size), tolerance, 100)

    with one_blas_thread():
        return list(in_threads(fit, list(zip(views, sizes, rng.spawn(len(sizes)), strict=True)), "Mixtures"))


def k_means_mixture(x: Floats, size: int, rng: np.random.Generator) -> Mixture:
    """k-means as a mixture: round components of equal weight."""
    labels = k_means(x, size, rng)
    members = _one_hot(labels, size)
    sizes = members.sum(axis=1, dtype=np.float64)
    means = members @ x / np.maximum(sizes, 1)[:, None]
    variance = max(float(np.square(x - means[labels]).mean()), _RIDGE)
    return Mixture(
        np.where(sizes > 0, 1, 1e-30) / np.count_nonzero(sizes), means, variance * np.eye(x.shape[1]), np.nan
    )


def most_likely_mixture(
    x: Floats, n_components: int, *, rng: np.random.Generator, starts: int = 60
) -> Mixture:
    """The best of many starts, run to convergence. EM stays in the optimum nearest to its start."""
    best = max(
        fit_mixtures([x] * starts, [n_components] * starts, rng=rng), key=lambda fit: fit.log_likelihood
    )
    return _Whitened(x).fit(best.posteriors(x).T, 1e-7, 500)


class _Whitened:
    """Rows turned to unit covariance, where single precision is safe and the scatter is known."""

    def __init__(self, x: Floats) -> None:
        self.centre = x.mean(axis=0, dtype=np.float64)
        centred = x - self.centre
        variances, axes = np.linalg.eigh(centred.T @ centred / len(x))
        # Directions without variance get a floor, so that constant columns do no harm.
        floored = np.maximum(variances, max(variances[-1], 1e-20) * 1e-10)
        self.scatter = np.diag(np.maximum(variances, 0) / floored)
        self.back = (axes * np.sqrt(floored)).T
        self.log_scale = 0.5 * np.log(floored).sum()
        self.columns = np.ascontiguousarray((centred @ (axes / np.sqrt(floored))).T, dtype=np.float32)

    def fit(self, members: Floats, tolerance: float, iterations: int) -> Mixture:
        """EM from `members`: (components, rows)."""
        n_rows = self.columns.shape[1]
        previous = -np.inf
        for _ in range(iterations):
            sizes = members.sum(axis=1).astype(np.float64) + 1e-10
            weights, means = sizes / n_rows, members @ self.columns.T / sizes[:, None]
            spreads, axes = np.linalg.eigh(self.scatter - (means.T * weights) @ means)
            spreads = np.maximum(spreads, _RIDGE)
            covariance = (axes * spreads) @ axes.T
            slopes, offsets = _discriminants(weights, means, covariance)
            logits = slopes.astype(np.float32) @ self.columns
            logits += offsets.astype(np.float32)[:, None]
            members, log_sums = _softmax(logits)
            shared = np.log(2 * np.pi * spreads).sum() + (np.diag(self.scatter) @ axes**2 / spreads).sum()
            per_row = log_sums.mean(dtype=np.float64) - shared / 2
            if per_row - previous < tolerance:
                break
            previous = per_row
        return Mixture(
            weights,
            means @ self.back + self.centre,
            self.back.T @ covariance @ self.back,
            float(n_rows * (per_row - self.log_scale)),
        )


def _discriminants(weights: Floats, means: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    slopes = np.linalg.solve(covariance, means.T).T
    return slopes, np.log(weights) - (slopes * means).sum(axis=1) / 2


def _softmax(logits: Floats) -> tuple[Floats, Floats]:
    """Normalise each column in place; also return the logarithms of the sums."""
    top = logits.max(axis=0)
    logits -= top
    # Subnormal numbers would slow every product that follows.
    np.exp(np.maximum(logits, -50, out=logits), out=logits)
    sums = logits.sum(axis=0)
    logits /= sums
    return logits, top + np.log(sums)


def _one_hot(labels: NDArray[np.intp], n_labels: int) -> NDArray[np.float32]:
    return (labels == np.arange(n_labels)[:, None]).astype(np.float32)


def _least_in_columns(values: Floats) -> NDArray[np.float32]:
    """A 1 at each column's first minimum. `argmin` takes ten times as long, so it only settles ties."""
    is_least = values == values.min(axis=0)
    if np.count_nonzero(is_least) == values.shape[1]:
        return is_least.astype(np.float32)
    return _one_hot(values.argmin(axis=0), len(values))
