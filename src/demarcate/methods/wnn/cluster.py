"""Clusters of the shared-neighbour graph."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.leiden import leiden, numbered_by_size
from demarcate.methods.wnn.graph import neighbour_matrix
from demarcate.methods.wnn.settings import WnnSettings

_WEAKEST_EDGE = 1 / 15
_ROWS_PER_BLOCK = 16_384


def shared_neighbours(indices: NDArray[np.int32]) -> sparse.csr_matrix:
    """The Jaccard index of each pair of cells' neighbours, where it is at least 1/15."""
    members = neighbour_matrix(indices, np.float32(1))
    holders = members.T.tocsr()
    blocks = []
    for start in range(0, len(indices), _ROWS_PER_BLOCK):
        block = members[start : start + _ROWS_PER_BLOCK] @ holders
        block.data /= 2 * indices.shape[1] - block.data
        block.data[block.data < _WEAKEST_EDGE] = 0
        block.eliminate_zeros()
        blocks.append(block.copy())
    return sparse.vstack(blocks, format="csr")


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
