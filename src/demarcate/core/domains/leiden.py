"""Domains as Leiden communities of an embedding, at a given resolution or in a given number."""

import numpy as np
from scipy import sparse

from demarcate.core.domains.merging import merge_by_distance
from demarcate.core.domains.partition import Domains, check_number_of_domains, finish_domains
from demarcate.core.leiden import leiden, neighbour_graph
from demarcate.core.mixture import Floats
from demarcate.core.neighbours import nearest_neighbours
from demarcate.core.rows import rows_to_fit

_NEIGHBOURS = 15
_MOST_ROWS = 50_000
_SEARCH_STEPS = 12


def leiden_domains(
    embedding: Floats,
    graph: sparse.csr_array,
    *,
    n_domains: int | None,
    resolution: float | None,
    seed: int,
    votes: int = 1,
) -> Domains:
    """With `n_domains` the resolution is searched; with neither it is 1. `graph` joins spatial neighbours.

    Of many rows a sample is partitioned, and the others follow their nearest in the embedding.
    """
    check_number_of_domains(n_domains, len(embedding))
    rows = rows_to_fit(len(embedding), np.random.default_rng(seed), _MOST_ROWS)
    points = embedding[rows]
    k = min(_NEIGHBOURS, len(points) - 1)
    alike = neighbour_graph(points, k, seed=seed)
    if n_domains is None:
        labels = leiden(alike, resolution or 1.0, seed=seed)
        n_domains = int(labels.max()) + 1
    else:
        labels = _at_least(alike, n_domains, seed)
        labels = merge_by_distance(points, labels, max(int(labels.max()) + 1, n_domains))[n_domains - 1][
            labels
        ]
    around = labels[nearest_neighbours(points, k, query=embedding, seed=seed)[0]]
    if len(rows) < len(embedding):
        labels = around[:, 0]
    support = ((around == labels[:, None]).sum(axis=1) + 1) / (k + 1)
    return finish_domains(labels, support, graph, embedding, n_domains=n_domains, votes=votes)


def _at_least(alike: sparse.csr_array, n_domains: int, seed: int) -> np.ndarray:
    """Bisect the resolution. Where the count jumps over `n_domains`, the partition just above it is kept."""
    low, high, above = 1e-3, 1e3, None
    for _ in range(_SEARCH_STEPS):
        middle = (low * high) ** 0.5
        labels = leiden(alike, middle, seed=seed)
        if labels.max() + 1 == n_domains:
            return labels
        if labels.max() + 1 > n_domains:
            high, above = middle, labels
        else:
            low = middle
    return labels if above is None else above
