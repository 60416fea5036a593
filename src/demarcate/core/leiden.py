"""Leiden communities (Traag et al. 2019) of a weighted graph, by igraph."""

import random

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.neighbours import nearest_neighbours
from demarcate.core.rows import numbered_by_size


class LeidenGraph:
    """A graph made ready once, to be partitioned at any resolution."""

    def __init__(self, adjacency: sparse.spmatrix | sparse.sparray) -> None:
        """`adjacency` holds weights. An edge given in one direction only counts half; loops are dropped."""
        # igraph loads matplotlib.pyplot, which takes half a second.
        import igraph

        upper = sparse.triu(adjacency + adjacency.T, k=1).tocoo()
        self._graph = igraph.Graph(n=adjacency.shape[0], edges=np.column_stack([upper.row, upper.col]))
        self._weights = (upper.data / 2).tolist()

    def partition(self, resolution: float, *, seed: int = 0, iterations: int = 2) -> NDArray[np.int32]:
        """Each node's community by modularity, numbered from 0 by falling size."""
        import igraph

        igraph.set_random_number_generator(random.Random(seed))
        try:
            found = self._graph.community_leiden(
                "modularity", weights=self._weights or None, resolution=resolution, n_iterations=iterations
            )
        finally:
            igraph.set_random_number_generator(random)
        return numbered_by_size(np.array(found.membership))


def neighbour_graph(points: NDArray[np.floating], k: int, *, seed: int = 0) -> LeidenGraph:
    """Join each point to its `k` nearest others. An edge between mutual neighbours counts double."""
    nearest = nearest_neighbours(points, k, seed=seed)[0]
    bounds = np.arange(len(points) + 1) * nearest.shape[1]
    return LeidenGraph(sparse.csr_array((np.ones(nearest.size), nearest.ravel(), bounds), (len(points),) * 2))


def leiden(
    adjacency: sparse.spmatrix | sparse.sparray, resolution: float, *, seed: int = 0, iterations: int = 2
) -> NDArray[np.int32]:
    return LeidenGraph(adjacency).partition(resolution, seed=seed, iterations=iterations)
