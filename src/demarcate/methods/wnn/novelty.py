"""Noticing query cells of a type that the reference lacks.

They still get votes, often unanimous ones, from the type most like them. What gives them away is that they
lie far nearer to each other than to the reference. The reference's projection may be blind to the genes that
set them apart, so the query's own principal components are examined too.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.neighbours import nearest_neighbours
from demarcate.core.pca import fit_pca

Points = NDArray[np.floating]

_NEAR = 20
_COMPONENTS = 10
_MOST_USUAL_RATIO = 1.3
_TOLERANCE = 0.5


def familiarity(
    query: Points,
    reference: Points,
    query_genes: sparse.csr_matrix,
    reference_genes: sparse.csr_matrix,
    seed: int,
) -> NDArray[np.floating]:
    """From 1 down to 0 for each query cell, from both sets' projections and their scaled log expression."""
    # Distances compare only between sets of equal density.
    pool = np.sort(np.random.default_rng(seed).permutation(len(query))[: len(reference)])
    if len(pool) <= _NEAR or not (query_genes[pool[1:]] != query_genes[pool[:-1]]).nnz:
        return np.ones(len(query))
    axes = fit_pca(query_genes[pool], _COMPONENTS, scale=False, seed=seed)
    own, theirs = axes.project(query_genes), axes.project(reference_genes)
    partners, _ = nearest_neighbours(reference, _NEAR, query=query[pool])
    shift = np.median(own[pool] - theirs[partners].mean(axis=1), axis=0)
    # A batch effect is more than a shift, and the larger it is, the more is left once the shift is gone.
    batch_effect = np.maximum(1, np.median(_remoteness(own[pool], theirs, np.arange(len(pool)))))
    excess = np.maximum(
        _excess(_remoteness(query, reference, pool)),
        _excess(_remoteness(own, theirs + shift, pool)) / batch_effect**2,
    )
    return np.exp(-((excess / _TOLERANCE) ** 2))


def _remoteness(query: Points, reference: Points, pool: NDArray[np.intp]) -> NDArray[np.floating]:
    """Around each query cell, the distance to the reference over that to the query cells `pool`."""
    to_reference = nearest_neighbours(reference, _NEAR, query=query[pool])[1].mean(axis=1)
    near, distances = nearest_neighbours(query[pool], _NEAR + 1, query=query, recall=0.9)
    rank = max(1, round(_NEAR * len(pool) / len(reference)))
    to_own = distances[pool, 1 : rank + 1].mean(axis=1)
    return to_reference[near].mean(axis=1) / np.maximum(to_own[near].mean(axis=1), 1e-6)


def _excess(ratios: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.maximum(ratios - np.clip(np.median(ratios), 1, _MOST_USUAL_RATIO), 0)
