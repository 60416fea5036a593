"""Clusters of the shared-neighbour graph."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.leiden import leiden
from demarcate.core.parallel import in_threads
from demarcate.core.rows import numbered_by_size
from demarcate.methods.wnn import kernels
from demarcate.methods.wnn.graph import neighbour_matrix
from demarcate.methods.wnn.settings import WnnSettings

_MOST_IN_UNION_PER_SHARED = 15
_ROWS_PER_BLOCK = 16_384


def shared_neighbours(indices: NDArray[np.int32]) -> sparse.csr_matrix:
    """The Jaccard index of each pair of cells' neighbours, where it is at least 1/15."""
    n_cells, k = indices.shape
    holders = neighbour_matrix(indices, np.True_).tocsc()
    # A share of s in k members is a Jaccard index of s / (2k - s).
    fewest = -(-2 * k // (1 + _MOST_IN_UNION_PER_SHARED))

    def block(hoods: NDArray[np.int32]) -> sparse.csr_matrix:
        counts, cells, bounds = kernels.shared_counts(hoods, holders.indptr, holders.indices, fewest, n_cells)
        shared = counts.astype(np.float32)
        return sparse.csr_matrix((shared / (2 * k - shared), cells, bounds), (len(hoods), n_cells))

    pieces = np.array_split(np.ascontiguousarray(indices), -(-n_cells // _ROWS_PER_BLOCK))
    return sparse.vstack(list(in_threads(block, pieces, "Shared neighbours")), format="csr")


def find_clusters(indices: NDArray[np.int32], settings: WnnSettings, seed: int) -> NDArray[np.int32]:
    """Leiden communities without stray groups, numbered from 0 by falling size."""
    labels = leiden(shared_neighbours(indices), settings.resolution, seed=seed)
    return absorb_strays(labels, indices, settings.min_cluster_size)


def absorb_strays(labels: NDArray[np.int32], indices: NDArray[np.int32], fewest: int) -> NDArray[np.int32]:
    """Join each cluster of under `fewest` cells to that which holds most of its cells' neighbours."""
    labels = labels.copy()
    sizes = np.bincount(labels)
    stray_rows = np.flatnonzero(sizes[labels] < fewest)
    for stray in np.argsort(sizes, kind="stable"):
        if 0 < sizes[stray] < fewest:
            rows = stray_rows[labels[stray_rows] == stray]
            votes = np.bincount(labels[indices[rows]].ravel(), minlength=len(sizes))
            votes[stray] = 0
            if votes.any():
                labels[rows] = votes.argmax()
                sizes[votes.argmax()] += sizes[stray]
    return numbered_by_size(labels)
