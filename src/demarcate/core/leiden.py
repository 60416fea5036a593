"""Leiden communities (Traag et al. 2019) of a weighted graph, by modularity.

Unlike igraph's, these kernels release the GIL, and take a SciPy matrix as it is.
"""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.neighbours import nearest_neighbours
from demarcate.core.rows import numbered_by_size

_ITERATIONS = 2


def neighbour_graph(points: NDArray[np.floating], k: int, *, seed: int = 0) -> sparse.csr_array:
    """Join each point to its `k` nearest others. An edge between mutual neighbours counts double."""
    nearest = nearest_neighbours(points, k, seed=seed)[0]
    bounds = np.arange(len(points) + 1) * nearest.shape[1]
    edges = sparse.csr_array((np.ones(nearest.size, np.float32), nearest.ravel(), bounds), (len(points),) * 2)
    return edges + edges.T


def leiden(graph: sparse.spmatrix | sparse.sparray, resolution: float, *, seed: int = 0) -> NDArray[np.int32]:
    """Each node's community, numbered from 0 by falling size. `graph` is symmetric; its loops are ignored."""
    graph, rng = sparse.csr_array(graph, dtype=np.float32), np.random.default_rng(seed)
    edges = graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False), graph.data
    degrees = np.maximum(graph.sum(axis=1) - graph.diagonal(), 0).astype(np.float64)
    labels, price = np.arange(len(degrees), dtype=np.int32), resolution / (degrees.sum() or 1)
    for _ in range(_ITERATIONS):
        labels = _improved(edges, degrees, labels, price, rng)
    return numbered_by_size(labels)


def _improved(
    edges: tuple[NDArray, NDArray, NDArray],
    degrees: NDArray[np.float64],
    labels: NDArray[np.int32],
    price: float,
    rng: np.random.Generator,
) -> NDArray[np.int32]:
    """Move nodes, then do the same with the well-connected parts of each community as nodes, and so on."""
    node_of: NDArray[np.integer] = np.arange(len(labels))
    while True:
        _move(*edges, degrees, labels, price, rng.permutation(len(labels)))
        if len(np.unique(labels)) == len(labels):
            return labels[node_of]
        parts = _without_gaps(_parts(*edges, degrees, labels, price, rng.permutation(len(labels))))
        if parts.max() + 1 == len(parts):
            parts = _without_gaps(labels)
        coarse = np.empty(parts.max() + 1, np.int32)
        coarse[parts] = labels
        edges = _between(*edges, parts, np.argsort(parts, kind="stable"))
        node_of, degrees, labels = parts[node_of], np.bincount(parts, degrees), _without_gaps(coarse)


def _without_gaps(labels: NDArray[np.int32]) -> NDArray[np.int32]:
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


@numba.njit(cache=True, nogil=True, inline="always")
def _add_links(
    bounds: NDArray,
    ends: NDArray,
    weights: NDArray,
    node: int,
    groups: NDArray,
    links: NDArray,
    linked: NDArray,
    n_linked: int,
) -> int:
    """Add a node's edges to `links`, by group. `linked` lists the groups so far; its length is returned."""
    # Unsigned indices spare numba the check for negative ones.
    for edge in range(np.uint64(bounds[node]), np.uint64(bounds[node + 1])):
        if ends[edge] != node and weights[edge] > 0:
            group = np.uint32(groups[np.uint32(ends[edge])])
            linked[np.uint64(n_linked)] = group
            n_linked += links[group] == 0
            links[group] += weights[edge]
    return n_linked


@numba.njit(cache=True, nogil=True)
def _move(
    bounds: NDArray,
    ends: NDArray,
    weights: NDArray,
    degrees: NDArray,
    labels: NDArray,
    price: float,
    queue: NDArray,
) -> None:
    """Move each node to its best community. The neighbours that it leaves are then looked at again."""
    n_nodes = len(labels)
    volumes, sizes, links = np.zeros(n_nodes), np.zeros(n_nodes, np.int32), np.zeros(n_nodes)
    for node in range(n_nodes):
        volumes[labels[node]] += degrees[node]
        sizes[labels[node]] += 1
    empty, linked = np.zeros(n_nodes, np.int32), np.zeros(n_nodes + 1, np.int32)
    n_empty, waits = 0, np.zeros(n_nodes, np.int32)
    for label in range(n_nodes):
        empty[n_empty], waits[label] = label, 1
        n_empty += sizes[label] == 0
    head, tail = 0, n_nodes
    while head < tail:
        node = queue[head % n_nodes]
        head, waits[node], own, cost = head + 1, 0, labels[node], price * degrees[node]
        volumes[own] -= degrees[node]
        sizes[own] -= 1
        n_linked = _add_links(bounds, ends, weights, node, labels, links, linked, 0)
        # The margin keeps rounding errors from moving a node back and forth.
        best, gain = own, links[own] - cost * volumes[own] + 1e-9 * degrees[node]
        for group in linked[:n_linked]:
            if links[group] - cost * volumes[group] > gain:
                best, gain = group, links[group] - cost * volumes[group]
            links[group] = 0
        if gain < 0 and sizes[own]:
            n_empty -= 1
            best = empty[n_empty]
        labels[node] = best
        volumes[best] += degrees[node]
        sizes[best] += 1
        if best != own:
            empty[n_empty] = own
            n_empty += sizes[own] == 0
            for other in ends[bounds[node] : bounds[node + 1]]:
                if not waits[other] and labels[other] != best:
                    queue[tail % n_nodes], waits[other] = other, 1
                    tail += 1


@numba.njit(cache=True, nogil=True)
def _parts(
    bounds: NDArray,
    ends: NDArray,
    weights: NDArray,
    degrees: NDArray,
    labels: NDArray,
    price: float,
    order: NDArray,
) -> NDArray[np.int32]:
    """Within each community, each node that is still alone joins the part that gains the most by it."""
    n_nodes = len(labels)
    parts, linked = np.zeros(n_nodes, np.int32), np.zeros(n_nodes + 1, np.int32)
    volumes, links, is_joined = np.zeros(n_nodes), np.zeros(n_nodes), np.zeros(n_nodes, np.int32)
    for node in range(n_nodes):
        parts[node], volumes[node] = node, degrees[node]
    for node in order:
        if not is_joined[node]:
            best, gain = node, 0.0
            for part in linked[: _add_links(bounds, ends, weights, node, parts, links, linked, 0)]:
                if (
                    labels[part] == labels[node]
                    and links[part] - price * degrees[node] * volumes[part] > gain
                ):
                    best, gain = part, links[part] - price * degrees[node] * volumes[part]
                links[part] = 0
            if best != node:
                parts[node], is_joined[best] = best, 1
                volumes[best] += degrees[node]
    return parts


@numba.njit(cache=True, nogil=True)
def _between(
    bounds: NDArray, ends: NDArray, weights: NDArray, parts: NDArray, by_part: NDArray
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]:
    """The edges between parts. `by_part` are the nodes, sorted by their part."""
    n_parts = parts[by_part[-1]] + 1
    new_bounds, new_ends = np.zeros(n_parts + 1, np.int64), np.zeros(len(ends), np.int32)
    new_weights, links = np.zeros(len(ends), np.float32), np.zeros(n_parts)
    linked, place, filled = np.zeros(n_parts + 1, np.int32), 0, 0
    for part in range(n_parts):
        n_linked = 0
        while place < len(by_part) and parts[by_part[place]] == part:
            n_linked = _add_links(bounds, ends, weights, by_part[place], parts, links, linked, n_linked)
            place += 1
        for other in linked[:n_linked]:
            new_ends[filled], new_weights[filled], links[other] = other, links[other], 0
            filled += 1
        new_bounds[part + 1] = filled
    return new_bounds, new_ends[:filled], new_weights[:filled]
