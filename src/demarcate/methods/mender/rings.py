"""The rings around every cell, and the cell states in them (Yuan 2024).

Ring s, from 0, holds the cells of the same slice at a distance d with s ≤ d / width < s + 1, so ring 0 holds
the cell itself. On a grid it holds the spots s + 1 hops away, and ring 0 again the spot itself.
"""

from dataclasses import dataclass
from itertools import product

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.parallel import in_threads
from demarcate.core.rows import rows_to_fit, stable_order
from demarcate.core.spatial_graph import radius_graph
from demarcate.errors import InputError
from demarcate.methods.mender.stored import States

MOST_NEARBY_CELLS = 30_000
_CELLS_PER_BLOCK = 2048
_HOP = 1.25
"""In spacings: past a grid's uneven rows, short of a square's diagonal."""


@dataclass(frozen=True)
class RingBlock:
    """The cells in the rings around some cells, laid out as the rows of a CSR matrix."""

    centres: NDArray[np.intp]
    bounds: NDArray[np.int64]
    cells: NDArray[np.int32]
    rings: NDArray[np.uint8]

    def count(self, states: States, n_states: int, weights: NDArray[np.floating]) -> NDArray[np.float32]:
        """(centres, scales, states): the counts in each ring, times `weights` (rings, scales), summed.

        The identity matrix gives the plain counts ring by ring.
        """
        counts = np.zeros((len(self.centres), weights.shape[1], n_states), np.float32)
        _count(self.bounds, self.cells, self.rings, states, np.ascontiguousarray(weights, np.float32), counts)
        return counts


class Rings:
    """Finds rings a block of cells at a time, so that memory does not grow with their number."""

    def __init__(
        self,
        positions: NDArray[np.floating],
        slices: NDArray[np.integer],
        n_rings: int,
        *,
        hops: bool = False,
    ) -> None:
        """`positions` is (cells, 2 or 3), in ring widths; with `hops`, in the grid's spacings."""
        self.n_rings = n_rings
        self.n_cells = len(positions)
        # Cells are sorted into strips as wide as the outer ring, and along each strip. The cells near one
        # cell then lie in a few runs of that order: one in its own strip and one in each adjacent strip.
        sides = np.array([1] + [n_rings] * (positions.shape[1] - 1))
        # NumPy reduces along the rows of a narrow matrix ten times as slowly.
        tiles = np.floor([(axis - axis.min()) / side for axis, side in zip(positions.T, sides, strict=True)])
        extents = tiles.max(axis=1) + 2 * n_rings // sides + 1
        if np.prod(extents) * (int(slices.max()) + 1) > 2.0**62:
            raise InputError("Some positions lie billions of cell widths from the rest. Remove those cells.")
        strides = np.cumprod([1, *extents.astype(np.int64)])
        keys = np.einsum("i,ij->j", strides[:-1], tiles.astype(np.int64)) + slices * strides[-1]
        self.order = stable_order(keys)
        self._keys, self._positions = keys[self.order], np.asarray(positions, np.float64).take(self.order, 0)
        self._strips = np.array(list(product((-1, 0, 1), repeat=len(sides) - 1))) @ strides[1:-1]
        self._grid = radius_graph(positions, _HOP, slices) if hops else None

    @property
    def places(self) -> NDArray[np.int32]:
        """Where each cell stands in `order`."""
        places = np.empty(self.n_cells, np.int32)
        places[self.order] = np.arange(self.n_cells)
        return places

    def runs(self, most: int | None = None, seed: int = 0) -> list[NDArray[np.intp]]:
        """Arguments for `block` that cover all cells, or a random `most` of them."""
        places = rows_to_fit(self.n_cells, np.random.default_rng(seed), most or self.n_cells)
        return np.split(places, range(_CELLS_PER_BLOCK, len(places), _CELLS_PER_BLOCK))

    def block(self, run: NDArray[np.intp]) -> RingBlock:
        centres = self.order[run]
        if self._grid is not None:
            return self._block_by_hops(centres)
        middles = self._strips[:, None] + self._keys[run]
        starts = np.searchsorted(self._keys, middles - self.n_rings)
        stops = np.searchsorted(self._keys, middles + self.n_rings, side="right")
        nearby = (stops - starts).sum(axis=0)
        if nearby.max() > MOST_NEARBY_CELLS:
            raise InputError(
                f"{nearby.max():,} cells lie around one cell, and the limit is {MOST_NEARBY_CELLS:,}. Lower "
                "`radius` or `n_rings`, check `um_per_unit`, or remove cells that share a dummy position."
            )
        bounds = np.zeros(len(run) + 1, np.int64)
        cells, rings = np.empty(nearby.sum() + 1, np.int32), np.empty(nearby.sum() + 1, np.uint8)
        _within_reach(self._positions, self.order, run, starts, stops, self.n_rings, bounds, cells, rings)
        return RingBlock(centres, bounds, cells[: bounds[-1]].copy(), rings[: bounds[-1]].copy())

    def graph(self) -> sparse.csr_array:
        """An edge from each cell to every other in its rings."""
        blocks = list(in_threads(self.block, self.runs(), "Finding neighbours"))
        sizes = np.concatenate([[0], *(np.diff(block.bounds) for block in blocks)])
        cells = np.concatenate([block.cells for block in blocks])
        is_other = cells != np.repeat(self.order.astype(np.int32), sizes[1:])
        graph = sparse.csr_matrix((is_other, cells, np.cumsum(sizes)), shape=(self.n_cells,) * 2)
        graph.eliminate_zeros()
        return sparse.csr_array(graph[self.places])

    def _block_by_hops(self, centres: NDArray[np.intp]) -> RingBlock:
        assert self._grid is not None
        reached = self._grid[centres]
        own = sparse.csr_matrix((np.ones(len(centres)), centres, np.arange(len(centres) + 1)), reached.shape)
        times_reached = reached = (reached + own).sign()
        for _ in range(1, self.n_rings):
            reached = (reached + reached @ self._grid).sign()
            times_reached = times_reached + reached
        rings = (self.n_rings - times_reached.data).astype(np.uint8)
        bounds, cells = times_reached.indptr.astype(np.int64), times_reached.indices.astype(np.int32)
        return RingBlock(centres, bounds, cells, rings)


def gaussian_weights(n_rings: int, deviations: NDArray[np.floating]) -> NDArray[np.float32]:
    """(rings, deviations): each Gaussian at the middle of each ring. `deviations` are in ring widths."""
    return np.exp(-0.5 * ((np.arange(n_rings)[:, None] + 0.5) / deviations) ** 2).astype(np.float32)


@numba.njit(cache=True, nogil=True)
def _within_reach(
    positions: NDArray,
    order: NDArray,
    run: NDArray,
    starts: NDArray,
    stops: NDArray,
    n_rings: int,
    bounds: NDArray,
    cells: NDArray,
    rings: NDArray,
) -> None:
    found = np.uint64(0)
    for row in range(len(run)):
        centre = positions[run[row]]
        for strip in range(len(starts)):
            for other in range(np.uint64(starts[strip, row]), np.uint64(stops[strip, row])):
                square = (positions[other, 0] - centre[0]) ** 2 + (positions[other, 1] - centre[1]) ** 2
                if positions.shape[1] == 3:
                    square += (positions[other, 2] - centre[2]) ** 2
                ring = int(np.sqrt(square))
                # Writing every cell and keeping some is faster than a branch that cannot be predicted.
                cells[found], rings[found] = order[other], ring
                found += np.uint64(ring < n_rings)
        bounds[row + 1] = found


@numba.njit(cache=True, nogil=True)
def _count(
    bounds: NDArray, cells: NDArray, rings: NDArray, states: NDArray, weights: NDArray, counts: NDArray
) -> None:
    n_states = counts.shape[2]
    # The first column takes the cells without a state, which spares a branch.
    plain = np.zeros((len(weights), n_states + 1), np.int32)
    for row in range(len(counts)):
        for column in range(states.shape[1]):
            for pair in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
                plain[rings[pair], np.uint16(states[np.uint32(cells[pair]), column] + 1)] += 1
        for ring in range(len(weights)):
            for scale in range(weights.shape[1]):
                weight = weights[ring, scale]
                if weight > 0:
                    for state in range(n_states):
                        counts[row, scale, state] += weight * np.float32(plain[ring, state + 1])
            for state in range(n_states + 1):
                plain[ring, state] = 0
