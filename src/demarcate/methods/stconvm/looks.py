"""Regions that plainly differ in the image, whatever their expression.

The contrastive loss only teaches the network what expression says about the image, so by itself it cannot
show a boundary that expression lacks. Adding all image features would, but would also cut domains along
every drift of the stain. Only differences that are both sharp and regional are let through.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from demarcate.core.mixture import most_likely_mixture, rows_to_fit
from demarcate.methods.stconvm.graphs import neighbour_average
from demarcate.methods.stconvm.groups import Features

_N_COMPONENTS = 12
_N_FEATURES = 12
_SMALLEST_SHARE = 0.03
_FEWEST_SPOTS = 25
_LEAST_COHERENCE = 0.7


def distinct_looks(image: Features, graph: sparse.csr_array, separation: float, seed: int) -> Features:
    """The directions of the image features that tell such regions apart: (spots, regions − 1), often none.

    A region is a set of mixture components that lie `separation` standard deviations from all others, and
    whose spots neighbour mostly each other. The first direction has variance 1.
    """
    rng = np.random.default_rng(seed)
    features = image[:, :_N_FEATURES]
    n_components = min(_N_COMPONENTS, len(image) // _FEWEST_SPOTS)
    if n_components < 2:
        return features[:, :0]
    mixture = most_likely_mixture(features[rows_to_fit(len(image), rng)], n_components, rng=rng, starts=4)
    whitening = np.linalg.inv(np.linalg.cholesky(mixture.covariance)).T
    means = mixture.means @ whitening
    n_looks, look_of = connected_components(np.linalg.norm(means[:, None] - means, axis=2) < separation)
    members = np.eye(n_looks, dtype=np.float32)[look_of[mixture.posteriors(features).argmax(axis=1)]]
    sizes = np.maximum(members.sum(axis=0), 1)
    shares = sizes / len(image)
    among_own = (members * neighbour_average(graph, members)).sum(axis=0) / sizes
    is_region = (shares >= _SMALLEST_SHARE) & (among_own - shares > _LEAST_COHERENCE * (1 - shares))
    if is_region.sum() < 2:
        return features[:, :0]
    whitened = features @ whitening
    centres = (members.T @ whitened / sizes[:, None])[is_region]
    axes = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)[2][: len(centres) - 1]
    # Dust and holes lie far outside every region, and would claim domains of their own.
    extremes = centres @ axes.T
    scores = np.clip(whitened @ axes.T, extremes.min(axis=0) - 3, extremes.max(axis=0) + 3)
    return ((scores - scores.mean(axis=0)) / scores[:, 0].std()).astype(np.float32)
