"""UMAP (McInnes et al. 2018), with a cached kernel: umap-learn compiles anew in every process."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.neighbours import nearest_neighbours, neighbour_tiles
from demarcate.core.rows import by_rows, rows_to_fit

MOST_FITTED = 30_000
Neighbours = tuple[NDArray[np.int32], NDArray[np.float32]]

# The curve 1 / (1 + a d^2b) that umap-learn fits for min_dist = 0.3, Seurat's default.
CURVE_A, CURVE_B = 0.9922, 1.1122
_NEIGHBOURS = 14
_REPULSIONS = 5
_PLACING_NEIGHBOURS = 8
_LOOSENING_EPOCHS = 20
_DROPPED_BITS = 17
"""The forces are then within 1% of the formula."""


def umap_layout(
    points: NDArray[np.floating], *, seed: int = 0, neighbours: Neighbours | None = None
) -> NDArray[np.float32]:
    """Two coordinates for each row of `points`.

    `neighbours` (row numbers and distances, without the row itself) stand in for those of `points`.
    Of more than `MOST_FITTED` rows, that many are laid out first and the rest follow them.
    """
    rng = np.random.default_rng(seed)
    if len(points) <= 2:
        return _first_layout(points, rng)
    if len(points) <= MOST_FITTED:
        graph = fuzzy_graph(*(neighbours or nearest_neighbours(points, _NEIGHBOURS, seed=seed)))
        return _settled(_first_layout(points, rng), graph, 400 if len(points) <= 5000 else 200, rng)
    drawn = np.zeros(len(points), bool)
    drawn[rows_to_fit(len(points), rng, MOST_FITTED)] = True
    if neighbours is not None:
        return _coarse_to_fine(points, neighbours, drawn, rng)
    layout = np.empty((len(points), 2), np.float32)
    layout[drawn] = umap_layout(points[drawn], seed=seed)
    layout[~drawn] = place_in_layout(points[~drawn], points[drawn], layout[drawn], seed=seed)
    return layout


def _coarse_to_fine(
    points: NDArray[np.floating], neighbours: Neighbours, drawn: NDArray[np.bool_], rng: np.random.Generator
) -> NDArray[np.float32]:
    """Merge each row with a `drawn` one along the graph's edges, lay out those groups, and loosen them."""
    indices, owners = neighbours[0], np.where(drawn, np.arange(len(points)), -1)
    waiting = np.flatnonzero(~drawn)
    while len(waiting):
        theirs = owners[indices[waiting]]
        owners[waiting] = theirs[np.arange(len(waiting)), (theirs >= 0).argmax(axis=1)]
        if (owners[waiting] < 0).all():
            # These form islands on which no row was drawn.
            owners[waiting] = waiting
        waiting = waiting[owners[waiting] < 0]
    leaders, groups = np.unique(owners, return_inverse=True)
    members = sparse.csr_matrix((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))
    graph = fuzzy_graph(*neighbours)
    coarse = members @ graph @ members.T
    coarse -= sparse.diags(coarse.diagonal())
    # Each group pulls as much in all as a single row does, whatever its size.
    scaling = sparse.diags(np.maximum(coarse.sum(axis=1).A1, 1e-6) ** -0.5)
    coarse = (scaling @ coarse @ scaling * graph.sum() / len(points)).minimum(1)
    layout = _settled(_first_layout(points[leaders], rng), coarse, 200, rng)[groups]
    layout += rng.normal(scale=0.05, size=layout.shape).astype(np.float32)
    return _settled(layout, graph, _LOOSENING_EPOCHS, rng, first_step=0.25)


def _settled(
    layout: NDArray[np.float32],
    graph: sparse.csr_matrix,
    epochs: int,
    rng: np.random.Generator,
    first_step: float = 1.0,
) -> NDArray[np.float32]:
    edges = graph.tocoo()
    rates = (edges.data / edges.data.max(initial=1e-12)).astype(np.float32)
    heads, tails = edges.row.astype(np.int32), edges.col.astype(np.int32)
    state = rng.integers(1, 2**63, dtype=np.uint64)
    _optimise(layout, heads, tails, rates, *_forces(), epochs, first_step, state)
    return layout


def _forces() -> NDArray[np.float32]:
    """The pull and the push, by the leading bits of a squared distance. A power would take far longer."""
    middles = (2 * np.arange(2**32 >> _DROPPED_BITS, dtype=np.uint32) + 1) << _DROPPED_BITS - 1
    squares = np.minimum(middles, 0x7F000000).view(np.float32).astype(np.float64) + 1e-12
    powers = CURVE_A * squares**CURVE_B
    return (2 * CURVE_B * np.array([-powers / squares, 1 / (0.001 + squares)]) / (1 + powers)).astype("f4")


def place_in_layout(
    query: NDArray[np.floating], points: NDArray[np.floating], layout: NDArray[np.float32], *, seed: int = 0
) -> NDArray[np.float32]:
    """Put each row of `query` among its nearest `points`, whose `layout` stays as it is."""
    placed = np.empty((len(query), 2), np.float32)
    k = min(_PLACING_NEIGHBOURS, len(points))
    for rows, near, far in neighbour_tiles(points, k, query=query, seed=seed, recall=0.8):
        spots = layout[near]
        weights = np.exp(-2 * (far - far[:, :1]) / (far[:, -1:] - far[:, :1] + 1e-9))
        # A plain mean would put a cell with neighbours on two islands into the water between them.
        closeness = np.exp(-sum((axis[:, :, None] - axis[:, None]) ** 2 for axis in spots.transpose(2, 0, 1)))
        centre = np.einsum("ijk,ik->ij", closeness, weights).argmax(axis=1)
        weights *= closeness[np.arange(len(near)), centre]
        placed[rows] = np.einsum("ij,ijk->ik", weights, spots) / weights.sum(axis=1, keepdims=True)
    return placed


def fuzzy_graph(indices: NDArray[np.int32], distances: NDArray[np.floating]) -> sparse.csr_matrix:
    """UMAP's symmetric edge strengths, from each row's nearest others."""
    n_rows, k = indices.shape
    strengths = by_rows(lambda rows: _strengths(distances[rows]), n_rows).ravel()
    graph = sparse.csr_matrix((strengths, indices.flatten(), np.arange(n_rows + 1) * k), (n_rows, n_rows))
    mirrored = graph.T.tocsr()
    return graph + mirrored - graph.multiply(mirrored)


def _strengths(distances: NDArray[np.floating]) -> NDArray[np.floating]:
    k = distances.shape[1]
    nearest = np.where(distances > 0, distances, np.inf).min(axis=1, keepdims=True)
    beyond = np.maximum(distances - nearest, 0)
    # Each row's bandwidth is that at which its strengths add up to log2 of its neighbourhood's size.
    scale = np.maximum(distances.mean(axis=1, keepdims=True), 1e-12)
    low, high = 1e-3 * scale, 1e3 * scale
    for _ in range(20):
        bandwidth = np.sqrt(low * high)
        too_wide = np.exp(-beyond / bandwidth).sum(axis=1, keepdims=True) > np.log2(k + 1)
        low, high = np.where(too_wide, low, bandwidth), np.where(too_wide, bandwidth, high)
    return np.exp(-beyond / bandwidth)


def _first_layout(points: NDArray[np.floating], rng: np.random.Generator) -> NDArray[np.float32]:
    """The two leading principal components, which also arrange islands that share no edge."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    leading = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    layout = rng.normal(scale=0.01, size=(len(points), 2))
    layout[:, : leading.shape[1]] += 3 * leading / np.maximum(leading.std(axis=0), 1e-12)
    return layout.astype(np.float32)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _optimise(
    layout: NDArray,
    heads: NDArray,
    tails: NDArray,
    rates: NDArray,
    pulls: NDArray,
    pushes: NDArray,
    epochs: int,
    first_step: float,
    state: np.uint64,
) -> None:
    """Stochastic gradient descent: an edge pulls as often as its rate says, and random rows push."""
    n_rows, most, due = np.uint64(len(layout)), np.float32(4), np.empty(len(heads) + 1, np.uint32)
    for epoch in range(epochs):
        step, n_due = np.float32(first_step * (1 - epoch / epochs)), np.uint64(0)
        for edge in range(len(heads)):
            due[n_due] = edge
            n_due += np.uint64(int((epoch + 1) * rates[edge]) != int(epoch * rates[edge]))
        for edge in due[:n_due]:
            head, tail = np.uint32(heads[edge]), np.uint32(tails[edge])
            x, y = layout[head, 0], layout[head, 1]
            dx, dy = x - layout[tail, 0], y - layout[tail, 1]
            pull = pulls[np.float32(dx * dx + dy * dy).view(np.uint32) >> _DROPPED_BITS] * step
            layout[tail, 0] -= pull * dx
            layout[tail, 1] -= pull * dy
            move_x, move_y = pull * dx, pull * dy
            for _ in range(_REPULSIONS):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                other = ((state >> np.uint64(32)) * n_rows) >> np.uint64(32)
                dx, dy = x - layout[other, 0], y - layout[other, 1]
                push = pushes[np.float32(dx * dx + dy * dy).view(np.uint32) >> _DROPPED_BITS]
                move_x += min(max(push * dx, -most), most) * step
                move_y += min(max(push * dy, -most), most) * step
            layout[head, 0], layout[head, 1] = x + move_x, y + move_y
