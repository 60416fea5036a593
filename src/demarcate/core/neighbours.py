"""Nearest neighbours in an embedding: exact for small inputs, through an inverted index for large ones."""

from collections.abc import Iterator

import faiss
import numpy as np
from numpy.typing import NDArray

EXACT_UP_TO = 12_000
_BLOCK = 8192


class NeighbourIndex:
    """Finds the nearest of `points` by Euclidean distance. `exact=None` decides by their number.

    An inexact search sorts the points into √n lists and looks through the nearest `probes` of them.
    """

    def __init__(
        self, points: NDArray[np.floating], *, seed: int = 0, exact: bool | None = None, probes: int = 32
    ) -> None:
        # float32 distances come from dot products, which lose digits far from the origin.
        self._centre = points.mean(axis=0, dtype=np.float64)
        centred = self._centred(points)
        self._index = faiss.IndexFlatL2(points.shape[1])
        self._inverted = not (len(points) <= EXACT_UP_TO if exact is None else exact)
        if self._inverted:
            self._index = faiss.IndexIVFFlat(self._index, points.shape[1], int(np.sqrt(len(points))))
            self._index.cp.seed = seed % 2**31
            self._index.cp.min_points_per_centroid = 1
            self._index.cp.max_points_per_centroid = 64
            self._index.train(centred)
            self._index.nprobe = probes
        self._index.add(centred)

    def _centred(self, points: NDArray[np.floating]) -> NDArray[np.float32]:
        return np.ascontiguousarray(points - self._centre, dtype=np.float32)

    def blocks(
        self, query: NDArray[np.floating], k: int
    ) -> Iterator[tuple[slice, NDArray[np.int32], NDArray[np.float32]]]:
        """The rows of `query`, their neighbours and the distances, nearest first, a block at a time."""
        for start in range(0, len(query), _BLOCK):
            rows = slice(start, start + _BLOCK)
            block = self._centred(query[rows])
            squares, indices = self._index.search(block, k)
            if self._inverted and (short := indices[:, -1] < 0).any():
                everywhere = faiss.SearchParametersIVF(nprobe=self._index.nlist)
                squares[short], indices[short] = self._index.search(block[short], k, params=everywhere)
            yield rows, indices.astype(np.int32), np.sqrt(np.maximum(squares, 0))


def nearest_neighbours(
    points: NDArray[np.floating],
    k: int,
    *,
    query: NDArray[np.floating] | None = None,
    seed: int = 0,
    exact: bool | None = None,
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Row numbers of and distances to the `k` nearest `points`, nearest first: two (queries, k) arrays.

    Without a `query`, each point's nearest others: never itself. `k` shrinks to what there is.
    """
    own = query is None
    asked = points if query is None else query
    k = min(k, len(points) - own)
    indices, distances = np.empty((len(asked), k), np.int32), np.empty((len(asked), k), np.float32)
    for rows, near, far in NeighbourIndex(points, seed=seed, exact=exact).blocks(asked, k + own):
        if own:
            # Among duplicates a point need not come first, nor be found at all.
            dropped = near == np.arange(rows.start, rows.start + len(near))[:, None]
            dropped[:, -1] |= ~dropped.any(axis=1)
            near, far = near[~dropped].reshape(len(near), k), far[~dropped].reshape(len(near), k)
        indices[rows], distances[rows] = near, far
    return indices, distances
