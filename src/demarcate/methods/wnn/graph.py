"""Weighted nearest neighbours (Hao et al. 2021), as Seurat's FindMultiModalNeighbors defines them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.neighbours import neighbour_tiles
from demarcate.core.parallel import in_threads
from demarcate.core.rows import by_rows
from demarcate.methods.wnn import kernels

Floats = NDArray[np.float64]

_THRIFTY_RECALL = 0.96
_THRIFTY_STEP = 32
_ROWS_PER_PIECE = 2048
_NARROWEST_KERNEL = 1e-6


@dataclass(frozen=True)
class Space:
    """One modality's view of the cells."""

    points: Floats
    packed: NDArray[np.float32]
    """The points at half the size and padded to whole vectors, for the loops that wait on memory."""
    candidates: NDArray[np.int32]
    """Each cell's nearest others, nearest first."""
    nearest: Floats
    """The distance to the first of them."""
    widths: Floats
    """The kernel's bandwidth at each cell."""
    order: NDArray[np.intp]
    """The cells with similar ones together, which keeps their neighbours in the processor's cache."""

    def averaging(self, k: int) -> sparse.csr_matrix:
        """The matrix that takes the mean over the other members of each cell's neighbourhood of k."""
        return neighbour_matrix(self.candidates[:, : k - 1], 1 / (k - 1))

    def beyond_nearest(self, averaging: sparse.csr_matrix) -> Floats:
        """How much farther each cell is from its average by `averaging` than from its nearest neighbour."""

        def distances(rows: slice) -> Floats:
            return np.linalg.norm(self.points[rows] - averaging[rows] @ self.points, axis=1)

        return np.maximum(by_rows(distances, len(self.points)) - self.nearest, 0)


def unit_length(embedding: NDArray[np.floating]) -> Floats:
    points = np.array(embedding, dtype=np.float64, order="C")
    if points.shape[1] == 1:
        # Unit length would leave nothing but the sign.
        return points / (np.nanstd(points) or 1)
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)


def neighbour_matrix(
    indices: NDArray[np.int32], value: float | np.generic = 1.0, *, n_columns: int | None = None
) -> sparse.csr_matrix:
    """A row for each cell, with `value` at its `indices`. By default it is square."""
    n_cells, k = indices.shape
    entries = (np.full(indices.size, value), indices.flatten(), np.arange(n_cells + 1) * k)
    return sparse.csr_matrix(entries, (n_cells, n_columns or n_cells))


def explore(points: Floats, k: int, n_candidates: int, *, seed: int, thrifty: bool = False) -> Space:
    """Search one modality once, for both the neighbourhoods of k cells and the wider candidates.

    A `thrifty` search answers only for the neighbourhoods, keeps a quarter of the candidates, and
    measures only some bandwidths.
    """
    aim: dict[str, Any] = {"recall": _THRIFTY_RECALL, "judged": k + 1} if thrifty else {}
    n_candidates //= 4 if thrifty else 1
    n_cells = len(points)
    candidates = np.empty((n_cells, min(max(n_candidates - 1, k), n_cells - 1)), np.int32)
    (nearest, kth), tiles = np.empty((2, n_cells)), []
    for rows, near, _ in neighbour_tiles(points, candidates.shape[1], seed=seed, **aim):
        # The search is in float32, which misorders the closest cells of a modality of few dimensions.
        closest = np.ascontiguousarray(near[:, : k + 10])
        distances = kernels.distances_to(points, rows, closest)
        near[:, : k + 10] = np.take_along_axis(closest, distances.argsort(axis=1, kind="stable"), axis=1)
        candidates[rows], nearest[rows] = near, distances.min(axis=1)
        kth[rows] = np.sort(distances, axis=1)[:, :k][:, -1]
        tiles.append(rows)
    order = np.concatenate(tiles)
    packed = np.pad(points.astype(np.float32), ((0, 0), (0, -points.shape[1] % 8)))
    hoods = np.column_stack([np.arange(n_cells, dtype=np.int32), candidates[:, : k - 1]])
    holders = neighbour_matrix(hoods, np.True_).tocsc()

    def widths_of(rows: NDArray[np.intp]) -> Floats:
        some = rows[:: _THRIFTY_STEP if thrifty else 1].copy()
        found = kernels.bandwidths(packed, some, hoods, holders.indptr, holders.indices, nearest)
        if not thrifty:
            return found
        # Among similar cells, the kernel reaches nearly the same multiple of the k-th neighbour's distance.
        multiple = (found + nearest[some]).sum() / max(kth[some].sum(), _NARROWEST_KERNEL)
        return multiple * kth[rows] - nearest[rows]

    widths = np.empty(n_cells)
    widths[order] = np.concatenate(list(in_threads(widths_of, _pieces(order), "Bandwidths")))
    return Space(points, packed, candidates, nearest, np.maximum(widths, _NARROWEST_KERNEL), order)


def modality_weights(spaces: Sequence[Space], k: int) -> Floats:
    """Seurat's weights: how much better a modality's own neighbours predict a cell than the others' do."""
    if len(spaces) == 1:
        return np.ones((len(spaces[0].points), 1))
    affinities = np.empty((len(spaces[0].points), len(spaces), len(spaces)))
    for source, neighbours_in in enumerate(spaces):
        averaging = neighbours_in.averaging(k)
        for target, space in enumerate(spaces):
            affinities[:, target, source] = np.exp(-space.beyond_nearest(averaging) / space.widths)
    within = np.einsum("imm->im", affinities)
    ratios = np.clip(within[:, :, None] / (affinities + 1e-4), 0, 200)
    scores = (np.exp(ratios) * (1 - np.eye(len(spaces)))).sum(axis=2)
    return scores / scores.sum(axis=1, keepdims=True)


def weighted_neighbours(
    spaces: Sequence[Space], weights: Floats, k: int, *, geometric: bool = False
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each cell's k others of highest weighted affinity, and their distances.

    Under a `geometric` mean of the kernels, a neighbour has to be near in every modality that has weight.
    """
    n_cells = len(weights)
    columns = np.ascontiguousarray(weights.T)

    def choose(rows: NDArray[np.intp]) -> tuple[NDArray[np.int32], Floats]:
        united, starts = kernels.unite(np.hstack([space.candidates[rows] for space in spaces]), n_cells)
        affinities = np.zeros(len(united))
        for space, weight in zip(spaces, columns, strict=True):
            kernels.add_affinities(
                affinities, space.packed, rows, united, starts, space.nearest, space.widths, weight, geometric
            )
        return kernels.strongest(affinities, united, starts, k)

    indices, distances = np.empty((n_cells, k), np.int32), np.empty((n_cells, k), np.float32)
    pieces = _pieces(spaces[0].order)
    for rows, (cells, best) in zip(pieces, in_threads(choose, pieces, "Weighted neighbours"), strict=True):
        indices[rows], distances[rows] = (
            cells,
            np.sqrt(np.maximum(1 - (np.exp(best) if geometric else best), 0) / 2),
        )
    return indices, distances


def _pieces(order: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    return np.array_split(order, -(-len(order) // _ROWS_PER_PIECE))
