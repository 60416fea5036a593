"""Nearest neighbours in an embedding, by Euclidean distance.

The points are sorted into lists around k-means centres. A query skips a list when the wall between that
list and its own is farther than `reach` times its k-th neighbour so far. A reach of 1 loses nothing; for
large inputs it is lowered as far as an exactly searched sample of the queries allows.
"""

from collections.abc import Iterator

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.parallel import in_threads
from demarcate.core.rows import by_rows

EXACT_UP_TO = 12_000
RECALL = 0.98
"""A floor: the search also looks wherever its first, wider guesses at the k-th neighbour reach."""
_TILE = 256
_CHUNK = 512
_RUN = 32
_CALIBRATION_QUERIES = 400
_FAR = np.int32(0x7F000000)
"""Squared distances are compared by their bits, which sort as the numbers do."""


def nearest_neighbours(
    points: NDArray[np.floating],
    k: int,
    *,
    query: NDArray[np.floating] | None = None,
    seed: int = 0,
    recall: float | None = None,
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Row numbers of and distances to the `k` nearest `points`, nearest first: two (queries, k) arrays.

    Without a `query`, each point's nearest others: never itself. `k` shrinks to what there is. `recall` is
    the share of true neighbours to aim for: by default 1 up to `EXACT_UP_TO` points and `RECALL` beyond.
    """
    k = min(k, len(points) - (query is None))
    shape = (len(points if query is None else query), k)
    indices, distances = np.empty(shape, np.int32), np.empty(shape, np.float32)
    for rows, near, far in neighbour_tiles(points, k, query=query, seed=seed, recall=recall):
        indices[rows], distances[rows] = near, far
    return indices, distances


def neighbour_tiles(
    points: NDArray[np.floating],
    k: int,
    *,
    query: NDArray[np.floating] | None = None,
    seed: int = 0,
    recall: float | None = None,
    judged: int | None = None,
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.int32], NDArray[np.float32]]]:
    """`nearest_neighbours` for a few queries at a time, which lie close together and are named first.

    With `judged`, the recall is that of only so many of the nearest.
    """
    asked = points if query is None else query
    if k == 0 or len(asked) == 0:
        return
    rng = np.random.default_rng(seed)
    lists = _Lists(points, rng)
    homes = lists.homes if query is None else _nearest_centre(query, lists.centres)
    recall = recall or (1 if len(points) <= EXACT_UP_TO else RECALL)
    reach = 1.0
    if recall < 1 and len(asked) > 4 * _CALIBRATION_QUERIES:
        drawn = rng.choice(len(asked), _CALIBRATION_QUERIES, replace=False)
        reach = lists.reach_for(recall, asked[drawn], homes[drawn], k + (query is None), judged)

    def search(rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.int32], NDArray[np.float32]]:
        near, far = lists.search(asked[rows], homes[rows[0]], k + (query is None), reach)
        if query is None:
            # Among duplicates a point need not come first, nor be found at all.
            kept = near != rows[:, None]
            kept[:, -1] &= ~kept.all(axis=1)
            near, far = near[kept].reshape(-1, k), far[kept].reshape(-1, k)
        return rows, near, far

    groups = np.split(np.argsort(homes, kind="stable"), np.cumsum(np.bincount(homes))[:-1])
    tiles = [tile for rows in groups if len(rows) for tile in np.array_split(rows, -(-len(rows) // _TILE))]
    yield from in_threads(search, tiles, "Neighbours")


class _Lists:
    def __init__(self, points: NDArray[np.floating], rng: np.random.Generator) -> None:
        self.centres = _centres(points, max(1, min(int(np.sqrt(len(points))), len(points) // 150)), rng)
        self.homes = _nearest_centre(points, self.centres)
        self.rows = np.argsort(self.homes, kind="stable").astype(np.int32)
        self.bounds = np.r_[0, np.cumsum(np.bincount(self.homes, minlength=len(self.centres)))]
        # Held relative to their centre, where float32 keeps its digits, and with two more columns that
        # turn a product into a squared distance.
        self.stored = np.ones((len(points), points.shape[1] + 2), np.float32)
        for centre, start, stop in zip(self.centres, self.bounds, self.bounds[1:], strict=False):
            offsets = points[self.rows[start:stop]] - centre
            self.stored[start:stop, :-2], self.stored[start:stop, -2] = offsets, (offsets**2).sum(axis=1)

    def search(
        self, query: NDArray[np.floating], home: int, k: int, reach: float | None
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """For queries whose nearest centre is `home`; or, without a `reach`, for any."""
        query, steps = query - self.centres[home], self.centres - self.centres[home]
        spans = np.linalg.norm(steps, axis=1)
        if reach is None:
            walls = np.zeros((len(spans), len(query)))
        else:
            walls = (spans[:, None] / 2 - steps / np.maximum(spans, 1e-30)[:, None] @ query.T) / reach
        keys = _scan(query, steps, np.argsort(spans), walls, self.stored, self.rows, self.bounds, k)
        keys.sort(axis=1)
        return keys.astype(np.int32), np.sqrt((keys >> 32).astype(np.int32).view(np.float32))

    def reach_for(
        self, recall: float, query: NDArray[np.floating], homes: NDArray[np.intp], k: int, judged: int | None
    ) -> float:
        near, far = self.search(query, 0, k, None)
        steps = self.centres[self.homes[near]] - self.centres[homes][:, None]
        spans = np.linalg.norm(steps, axis=2)
        along = np.einsum("ijk,ik->ij", steps, query - self.centres[homes]) / np.maximum(spans, 1e-30)
        needed = (spans / 2 - along) / np.maximum(far[:, -1:], 1e-30)
        return float(np.clip(np.quantile(needed[:, :judged], recall), 0.01, 1))


def _centres(points: NDArray[np.floating], n_lists: int, rng: np.random.Generator) -> NDArray[np.float64]:
    drawn = points[rng.choice(len(points), min(len(points), 50 * n_lists), replace=False)].astype(np.float64)
    centres = drawn[:n_lists]
    for _ in range(6):
        homes = _nearest_centre(drawn, centres)
        members = sparse.csr_matrix((np.ones(len(drawn)), (homes, np.arange(len(drawn)))))
        sizes = np.bincount(homes)
        centres = (members @ drawn)[sizes > 0] / sizes[sizes > 0, None]
    return centres


def _nearest_centre(points: NDArray[np.floating], centres: NDArray[np.float64]) -> NDArray[np.intp]:
    middle = centres.mean(axis=0)
    offsets = centres - middle
    halves = (offsets**2).sum(axis=1) / 2

    def nearest(rows: slice) -> NDArray[np.intp]:
        some = points[rows]
        blocks = (some[start : start + _TILE] - middle for start in range(0, len(some), _TILE))
        return np.concatenate([(block @ offsets.T - halves).argmax(axis=1) for block in blocks])

    return by_rows(nearest, len(points))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _scan(
    query: NDArray,
    steps: NDArray,
    order: NDArray,
    walls: NDArray,
    stored: NDArray,
    rows: NDArray,
    bounds: NDArray,
    k: int,
) -> NDArray[np.int64]:
    """Each query's k nearest, unsorted, as the bits of the squared distance followed by the row number."""
    n_queries, width = query.shape
    room = 2 * k + 2 * _RUN
    squares, found = np.empty((n_queries, room), np.int32), np.empty((n_queries, room), np.int32)
    filled, limits = np.zeros(n_queries, np.int64), np.full(n_queries, _FAR)
    radii = limits.view(np.float32)
    active, shifted = np.empty(n_queries, np.int64), np.ones((n_queries, width + 2), np.float32)
    buffer = np.empty(n_queries * _CHUNK, np.float32)
    for listed in order:
        n_active = 0
        for q in range(n_queries):
            if walls[listed, q] * abs(walls[listed, q]) <= radii[q]:
                square = 0.0
                for axis in range(width):
                    offset = query[q, axis] - steps[listed, axis]
                    shifted[n_active, axis] = -2 * offset
                    square += offset * offset
                shifted[n_active, width + 1], active[n_active] = square, q
                n_active += 1
        if n_active == 0:
            continue
        for start in range(bounds[listed], bounds[listed + 1], _CHUNK):
            size = min(_CHUNK, bounds[listed + 1] - start)
            block = buffer[: n_active * size].reshape(n_active, size)
            np.dot(shifted[:n_active], stored[start : start + size].T, block)
            _offer(block.view(np.int32), rows[start:], active, squares, found, filled, limits, k)
    keys = np.empty((n_queries, k), np.int64)
    for q in range(n_queries):
        _prune(squares[q], found[q], filled[q], k, k)
        for place in range(k):
            keys[q, place] = (np.int64(squares[q, place]) << 32) | found[q, place]
    return keys


@numba.njit(cache=True, nogil=True)
def _offer(
    block: NDArray,
    rows: NDArray,
    active: NDArray,
    squares: NDArray,
    found: NDArray,
    filled: NDArray,
    limits: NDArray,
    k: int,
) -> None:
    """Add the points of `block` that are below a query's limit to its candidates."""
    # Unsigned indices spare numba the check for negative ones, which would stop it from vectorising.
    size, run, zero = np.uint64(block.shape[1]), np.uint64(_RUN), np.int32(0)
    for line in range(len(block)):
        q = active[line]
        limit, count = limits[q], np.uint64(filled[q])
        lowest = _FAR
        for column in range(size):
            lowest = min(lowest, block[line, column])
        if max(lowest, zero) >= limit:
            continue
        for start in range(np.uint64(0), size, run):
            if start + run <= size:
                lowest = _FAR
                for column in range(run):
                    lowest = min(lowest, block[line, start + column])
                if lowest >= limit:
                    continue
            for column in range(start, min(start + run, size)):
                square = max(block[line, column], zero)
                squares[q, count], found[q, count] = square, rows[column]
                count += np.uint64(square < limit)
            if count + run > squares.shape[1]:
                kept, limit = _prune(squares[q], found[q], np.int64(count), k, k + k // 8)
                count = np.uint64(kept)
        limits[q], filled[q] = limit, count


@numba.njit(cache=True, nogil=True)
def _prune(squares: NDArray, found: NDArray, count: int, fewest: int, most: int) -> tuple[np.int64, np.int32]:
    """Move the nearest candidates to the front. Returns how many stay, and a bound on their distance."""
    low, high = np.int32(0), np.int32(0)
    for place in range(count):
        high = max(high, squares[place])
    ties = count
    while True:
        middle = np.int32(low + (high - low) // 2)
        within = np.int32(0)
        for place in range(count):
            within = np.int32(within + (squares[place] <= middle))
        if fewest <= within <= most:
            break
        if low == high:
            ties = fewest - int(np.count_nonzero(squares[:count] < middle))
            break
        low, high = (np.int32(middle + 1), high) if within < fewest else (low, middle)
    kept = np.uint64(0)
    for place in range(count):
        square = squares[place]
        squares[kept], found[kept] = square, found[place]
        ties -= square == middle
        kept += np.uint64((square < middle) | ((square == middle) & (ties >= 0)))
    return np.int64(kept), middle
