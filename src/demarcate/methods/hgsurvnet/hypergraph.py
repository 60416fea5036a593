"""The hypergraphs of a patient's patches: neighbours in appearance, and neighbours in the tissue."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import cKDTree

_RUN = 16
"""Adjacent patches that stay together when a bag is dealt into parts."""
_BLOCK = 1024


@dataclass(frozen=True)
class Hypergraph:
    features: NDArray[np.floating]
    """(nodes, features)"""
    rows: NDArray[np.int64]
    """Each node's place among the patient's patches."""
    nodes_of_edges: sparse.csr_array
    """Hᵀ. Each node owns one edge of each kind, so edge `e` belongs to node `e % nodes`."""

    @cached_property
    def edges_of_nodes(self) -> sparse.csr_array:
        return self.nodes_of_edges.T.tocsr()


def phenotype_edges(features: NDArray[np.floating], neighbours: int) -> sparse.csr_array:
    """An edge for each patch: itself and the patches nearest in feature space."""
    centred = features.astype(np.float32) - features.mean(axis=0, dtype=np.float32)
    half_squares = np.einsum("ij,ij->i", centred, centred) / 2
    size = min(neighbours + 1, len(features))
    nearest = []
    for start in range(0, len(features), _BLOCK):
        distance = half_squares - centred[start : start + _BLOCK] @ centred.T
        # Among identical patches, each must still lie in its own edge.
        np.fill_diagonal(distance[:, start:], -np.inf)
        nearest.append(np.argpartition(distance, size - 1, axis=1)[:, :size].copy())
    members = np.concatenate(nearest)
    return _incidence(members, np.ones(members.shape, dtype=bool))


def topological_edges(places: NDArray[np.float64], neighbours: int) -> sparse.csr_array:
    """An edge for each patch: itself and the nearest patches of its track. See `places_on_tracks`."""
    own = np.arange(len(places))[:, None]
    nearest = cKDTree(places).query(places, k=range(1, min(neighbours + 1, len(places)) + 1))[1]
    is_other = nearest != own
    joined = is_other & (is_other.cumsum(axis=1) <= neighbours) & (places[nearest, 2] == places[own, 2])
    return _incidence(np.hstack([own, nearest]), np.hstack([np.ones_like(own, dtype=bool), joined]))


def _incidence(members: NDArray[np.intp], kept: NDArray[np.bool_]) -> sparse.csr_array:
    starts = np.append(0, kept.sum(axis=1).cumsum()).astype(np.int32)
    nodes = members[kept].astype(np.int32)
    return sparse.csr_array((np.ones(len(nodes), dtype=bool), nodes, starts), shape=(len(members),) * 2)


def places_on_tracks(xy: NDArray[np.floating], tracks: NDArray[np.integer]) -> NDArray[np.float64]:
    """(patches, 3): positions, with tracks (a slide, or one ring of it) far apart on a third axis."""
    centred = xy.astype(np.float64) - xy.min(axis=0)
    return np.column_stack([centred / max(centred.max(), 1e-12), 2.0 * tracks])


def deal_into_parts(
    n_patches: int, places: NDArray[np.float64] | None, most: int | None
) -> list[NDArray[np.int64]]:
    """Rows of parts with at most `most` patches each. Every part is a sample of the whole tissue."""
    if most is None or n_patches <= most:
        return [np.arange(n_patches)]
    n_parts = -(-n_patches // most)
    if places is None:
        return [np.arange(part, n_patches, n_parts) for part in range(n_parts)]
    n_runs = n_parts * max(1, n_patches // n_parts // _RUN)
    runs = _compact_runs(np.arange(n_patches), places, n_runs)
    # Dealt in turn, a part could get the same corner of every larger block.
    rng = np.random.default_rng(0)
    part_of_run = np.concatenate([rng.permutation(n_parts) for _ in range(n_runs // n_parts)])
    return [
        np.concatenate([runs[run] for run in np.flatnonzero(part_of_run == part)]) for part in range(n_parts)
    ]


def _compact_runs(
    rows: NDArray[np.int64], places: NDArray[np.float64], n_runs: int
) -> list[NDArray[np.int64]]:
    """Halve along the longest axis until there are `n_runs` groups of nearly equal size."""
    if n_runs == 1:
        return [rows]
    own = places[rows]
    rows = rows[np.lexsort(own.T[np.argsort(np.ptp(own, axis=0))])]
    left = n_runs // 2
    cut = len(rows) * left // n_runs
    return _compact_runs(rows[:cut], places, left) + _compact_runs(rows[cut:], places, n_runs - left)
