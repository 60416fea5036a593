"""The spatial graphs. Lengths are in spot spacings, so that one radius suits every unit and platform."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.rows import Features, by_rows, rows_by_group, unit_rows
from demarcate.core.spatial_graph import Positions, knn_graph, position_tree, radius_graph
from demarcate.errors import InputError

_MOST_RADIUS_NEIGHBOURS = 500


def spot_spacing(positions: Positions) -> float:
    """The median distance to the fourth nearest spot.

    That is the pitch of a square or hexagonal grid, and among scattered beads the pitch of an equally
    dense grid, which the nearest bead would halve.
    """
    probes = positions[:: -(-len(positions) // 20_000)]
    spacing = np.median(position_tree(positions).query(probes, k=[min(5, len(positions))])[0])
    if spacing == 0 and len(positions) > 1:
        raise InputError("Most spots of a slice share their position with others. Check the x and y columns.")
    return float(spacing) or 1.0


def in_spacings(positions: Positions, slices: NDArray[np.integer]) -> NDArray[np.float64]:
    scaled = np.array(positions, dtype=np.float64)
    for rows in rows_by_group(slices):
        scaled[rows] /= spot_spacing(scaled[rows])
    return scaled


def nearest_graph(positions: Positions, slices: NDArray[np.integer], k: int = 6) -> sparse.csr_array:
    """Spots are joined if either is among the other's `k` nearest."""
    directed = sparse.csr_array(knn_graph(positions, k, slices))
    return directed.maximum(directed.T).tocsr()


def within_radius(positions: Positions, slices: NDArray[np.integer], radius: float) -> sparse.csr_array:
    for rows in rows_by_group(slices):
        probes = positions[rows[:: -(-len(rows) // 1000)]]
        crowd = position_tree(positions[rows]).query_ball_point(probes, radius, return_length=True).mean()
        if crowd > _MOST_RADIUS_NEIGHBOURS:
            raise InputError(
                f"Spots lie in clumps: on average {crowd:,.0f} are within {radius:g} spacings of each. "
                "Set radius to 0 to use the nearest neighbours alone."
            )
    return sparse.csr_array(radius_graph(positions, radius, slices))


def weighted_by_morphology(graph: sparse.csr_array, image: Features) -> sparse.csr_array:
    """Weigh each edge by 2 − the cosine distance of its spots' image features: 1 for unrelated crops."""
    directions = unit_rows(image)
    sources = np.repeat(np.arange(len(image)), np.diff(graph.indptr))

    def cosines(edges: slice) -> Features:
        return np.einsum("ij,ij->i", directions[sources[edges]], directions[graph.indices[edges]])

    weights = by_rows(cosines, graph.nnz).astype(np.float32, copy=False)
    return sparse.csr_array((np.maximum(1 + weights, 1e-3), graph.indices, graph.indptr), shape=graph.shape)


def neighbour_average(graph: sparse.csr_array, values: Features, rounds: int = 1) -> Features:
    """The weighted mean over each spot and its neighbours."""
    totals = 1 + graph.sum(axis=1).astype(np.float32)[:, None]

    def averaged(given: Features, rows: slice) -> Features:
        return (given[rows] + graph[rows] @ given) / totals[rows]

    for _ in range(rounds):
        values = by_rows(partial(averaged, np.ascontiguousarray(values)), len(values))
    return values
