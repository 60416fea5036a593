"""Neighbours in the tissue, in 2D or 3D. Slices may overlap in coordinates, so no edge joins two."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from demarcate.core.rows import rows_by_group
from demarcate.core.threads import thread_count

Positions = NDArray[np.floating]
Codes = NDArray[np.integer]
_Edges = tuple[NDArray[np.integer], NDArray[np.integer]]

_MOST_SEARCHED_ROUGHLY = 20_000
_SAME_CELL = 0.08
"""Of the distance to the 15th neighbour: about a quarter of a cell's width."""
_MOST_CLOSE_BY_CHANCE = 0.25
"""Of random points, a tenth are that close to another."""


def position_tree(positions: Positions) -> KDTree:
    # Splitting at midpoints builds three times faster and searches as fast.
    return KDTree(positions, balanced_tree=False, compact_nodes=False)


def median_spacing(positions: Positions, slices: Codes | None = None, *, most: int = 20_000) -> float:
    """The median distance from `most` positions to the nearest other in their slice; 1 if none has any."""
    stride = -(-len(positions) // most)
    spacings = []
    for rows in _slice_rows(positions, slices):
        points = positions[rows]
        distances = position_tree(points).query(points[::stride], k=16)[0]
        # A cell that was segmented twice, or listed once for each marker, is not its own neighbour.
        farthest = distances[np.isfinite(distances[:, -1]), -1]
        least = _SAME_CELL * np.median(farthest) if len(farthest) else 0
        least *= np.mean(distances[:, 1] <= least) > _MOST_CLOSE_BY_CHANCE
        spacings.append(np.where(distances > least, distances, np.inf).min(axis=1))
    measured = np.concatenate(spacings)
    measured = measured[np.isfinite(measured)]
    return float(np.median(measured)) if len(measured) else 1.0


def rough_spacing(positions: Positions) -> float:
    """To draw by. The cells nearest to one of them are about as dense as all, and far quicker to search."""
    if len(positions) > _MOST_SEARCHED_ROUGHLY:
        distances = np.abs(positions.T - positions[len(positions) // 2, :, None], order="C").max(axis=0)
        positions = positions[np.argpartition(distances, _MOST_SEARCHED_ROUGHLY)[:_MOST_SEARCHED_ROUGHLY]]
    return median_spacing(positions, most=2000)


def knn_graph(positions: Positions, k: int, slices: Codes | None = None) -> sparse.csr_matrix:
    """Row i holds a 1 for each of i's `k` nearest others, or all others in a smaller slice. Not symmetric."""

    def edges(points: Positions) -> _Edges:
        ranks = np.arange(1, min(k + 1, len(points)) + 1)
        tree, nearest = position_tree(points), np.empty((len(points), len(ranks)), np.intp)
        # In the tree's own order, one query after another reads the same memory.
        nearest[tree.indices] = tree.query(points[tree.indices], k=ranks, workers=thread_count())[1]
        is_self = nearest == np.arange(len(points))[:, None]
        # Among many cells at one position, a cell may miss its own list.
        is_self[~is_self.any(axis=1), -1] = True
        return np.repeat(np.arange(len(points)), len(ranks) - 1), nearest[~is_self]

    return _within_slices(positions, slices, edges)


def radius_graph(positions: Positions, radius: float, slices: Codes | None = None) -> sparse.csr_matrix:
    """A 1 for each pair of different cells at most `radius` apart. Symmetric."""

    def edges(points: Positions) -> _Edges:
        pairs = position_tree(points).query_pairs(radius, output_type="ndarray")
        return pairs.ravel(), pairs[:, ::-1].ravel()

    return _within_slices(positions, slices, edges)


def tiles(positions: Positions, slices: Codes, most: float) -> list[NDArray[np.intp]]:
    """Compact patches of at `most` so many rows, made by halving each slice along its longer side."""
    pending, done = rows_by_group(slices), []
    while pending:
        rows = pending.pop()
        if len(rows) <= most:
            done.append(rows)
        else:
            along = positions[rows, np.ptp(positions[rows], axis=0).argmax()]
            pending += np.array_split(rows[np.argsort(along, kind="stable")], 2)
    return done


def _slice_rows(positions: Positions, slices: Codes | None) -> list[NDArray[np.intp]]:
    return [np.arange(len(positions))] if slices is None else rows_by_group(slices)


def _within_slices(
    positions: Positions, slices: Codes | None, edges: Callable[[Positions], _Edges]
) -> sparse.csr_matrix:
    found = [
        [rows.astype(np.int32)[end] for end in edges(positions[rows])]
        for rows in _slice_rows(positions, slices)
    ]
    sources, targets = (np.concatenate(ends) for ends in zip(*found, strict=True))
    return sparse.csr_matrix((np.ones(len(sources), np.float32), (sources, targets)), (len(positions),) * 2)
