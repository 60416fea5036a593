"""Mixtures from several starts, each merged down to the same domains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from demarcate.core.mixture import Floats, Mixture, fit_mixtures


@dataclass(frozen=True)
class Ensemble:
    mixtures: list[Mixture]
    domain_of: list[NDArray[np.intp]]
    """For each mixture, the domain of each of its components."""
    n_domains: int
    stability: float = 1.0
    """How well the starts reproduce the domains of their consensus: the mean Jaccard index."""

    def posteriors(self, x: Floats) -> Floats:
        """(rows, domains), averaged over the mixtures."""
        domains = np.eye(self.n_domains, dtype=np.float32) / len(self.mixtures)
        total = np.zeros((len(x), self.n_domains), dtype=np.float32)
        for mixture, domain_of in zip(self.mixtures, self.domain_of, strict=True):
            total += mixture.posteriors(x) @ domains[domain_of]
        return total


def fit_ensemble(
    x: Floats, features: Floats, n_domains: int, n_components: int, *, starts: int, rng: np.random.Generator
) -> Ensemble:
    """Fit mixtures to `x`, merge their components by `features`, and name the domains alike in all."""
    mixtures = fit_mixtures(x, n_components, starts=starts, rng=rng)
    components = [mixture.posteriors(x).argmax(axis=1) for mixture in mixtures]
    groups = [merge_path(features, labels, n_components)[n_domains - 1] for labels in components]
    partitions = [group[labels] for group, labels in zip(groups, components, strict=True)]
    names, stability = _common_names(partitions, n_domains)
    return Ensemble(
        mixtures, [name[group] for name, group in zip(names, groups, strict=True)], n_domains, stability
    )


def merge_path(features: Floats, labels: NDArray[np.integer], n_groups: int) -> NDArray[np.intp]:
    """Merge the two closest groups, by Mahalanobis distance, until one is left.

    Row k - 1 of the result gives each group's number when k are left.
    """
    centred = features - features.mean(axis=0, dtype=np.float64)
    sizes = np.bincount(labels, minlength=n_groups) + 1e-9
    sums = np.column_stack([np.bincount(labels, column, n_groups) for column in centred.T])
    total = centred.T @ centred
    within = total - (sums.T / sizes) @ sums
    spreads, axes = np.linalg.eigh(within)
    sums = sums @ (axes / np.sqrt(np.maximum(spreads, 1e-8 * np.trace(total) + 1e-20)))
    path = np.zeros((n_groups, n_groups), dtype=np.intp)
    path[-1] = np.arange(n_groups)
    for left in range(n_groups, 1, -1):
        means = sums / sizes[:, None]
        norms = (means**2).sum(axis=1)
        distances = norms[:, None] + norms - 2 * means @ means.T
        # A few stray spots lie far from everything, and yet are no domain.
        strays = sizes < min(5, len(labels) / (4 * n_groups))
        if strays.any():
            distances[~(strays[:, None] | strays)] = np.inf
        distances[np.tril_indices(left)] = np.inf
        kept, merged = np.unravel_index(distances.argmin(), distances.shape)
        sums[kept] += sums[merged]
        sizes[kept] += sizes[merged]
        sums, sizes = np.delete(sums, merged, axis=0), np.delete(sizes, merged)
        numbers = np.where(path[left - 1] == merged, kept, path[left - 1])
        path[left - 2] = numbers - (numbers > merged)
    return path


def _common_names(partitions: list[NDArray[np.intp]], n_domains: int) -> tuple[list[NDArray[np.intp]], float]:
    """Rename each partition's domains after the most typical partition, and then after their majority."""

    def match(partition: NDArray[np.intp], model: NDArray[np.intp]) -> tuple[NDArray[np.intp], float, float]:
        overlap = np.bincount(partition * n_domains + model, minlength=n_domains**2).reshape(n_domains, -1)
        union = overlap.sum(axis=1, keepdims=True) + overlap.sum(axis=0) - overlap
        jaccard = overlap / np.maximum(union, 1)
        own, names = linear_sum_assignment(jaccard, maximize=True)
        return names, overlap[own, names].sum(), jaccard[own, names].mean()

    consensus = max(partitions, key=lambda model: sum(match(other, model)[1] for other in partitions))
    for _ in range(3):
        matches = [match(partition, consensus) for partition in partitions]
        tally = np.zeros((len(consensus), n_domains), dtype=np.int32)
        for partition, (names, _, _) in zip(partitions, matches, strict=True):
            tally[np.arange(len(consensus)), names[partition]] += 1
        consensus = tally.argmax(axis=1)
    return [names for names, _, _ in matches], float(np.mean([jaccard for _, _, jaccard in matches]))
