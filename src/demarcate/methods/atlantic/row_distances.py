"""Distances between all rows of a matrix, which is where OPTICS on whole rows spends its time."""

import numba
import numpy as np
from numpy.typing import NDArray

from demarcate.methods.atlantic.settings import Distance

Matrix = NDArray[np.float64]
Rows = NDArray[np.float32]
_TILE = 64
_COLUMNS = 1024


def row_distances(rows: Rows, distance: Distance) -> Matrix:
    n = len(rows)
    if distance == "manhattan":
        # Padding lets the kernel take rows four at a time.
        distances = _manhattan(np.pad(rows, ((0, -n % 4), (0, 0))))[:n, :n]
        # Balanced rows are all but equally far from an empty one: too close to call in single precision.
        sums = rows.sum(axis=1, dtype=np.float64)
        distances[sums == 0], distances[:, sums == 0] = sums, sums[:, None]
        return distances
    values = rows.astype(np.float64)
    if distance == "chebyshev":
        return _chebyshev(values, np.argsort(-rows, axis=1))
    distances = values @ values.T
    squares = distances.diagonal().copy()
    lengths = np.sqrt(np.where(squares > 0, squares, 1))
    for row, products in enumerate(distances):
        if distance == "cosine":
            products[:] = np.maximum(1 - products / (lengths[row] * lengths), 0)
        else:
            products[:] = np.sqrt(np.maximum(squares[row] + squares - 2 * products, 0))
    np.fill_diagonal(distances, 0)
    return distances


@numba.njit(cache=True, fastmath=True, inline="always")
def _add_two_by_four(left: Rows, right: Rows, i: int, sums: Matrix) -> None:
    """Eight sums at once, so that each value that is loaded serves several."""
    s00 = s01 = s02 = s03 = s10 = s11 = s12 = s13 = np.float32(0)
    for k in range(left.shape[1]):
        a, b = left[i, k], left[i + 1, k]
        c, d, e, f = right[0, k], right[1, k], right[2, k], right[3, k]
        s00, s01, s02, s03 = s00 + abs(a - c), s01 + abs(a - d), s02 + abs(a - e), s03 + abs(a - f)
        s10, s11, s12, s13 = s10 + abs(b - c), s11 + abs(b - d), s12 + abs(b - e), s13 + abs(b - f)
    for place, (upper, lower) in enumerate(((s00, s10), (s01, s11), (s02, s12), (s03, s13))):
        sums[i, place] += upper
        sums[i + 1, place] += lower


@numba.njit(cache=True, fastmath=True, parallel=True)
def _manhattan(values: Rows) -> Matrix:
    n, n_columns = values.shape
    n_tiles = -(-n // _TILE)
    distances = np.empty((n, n))
    for turn in numba.prange(n_tiles):
        # Long and short rows of tiles alternate, so that the threads finish together.
        top = (turn // 2 if turn % 2 == 0 else n_tiles - 1 - turn // 2) * _TILE
        bottom = min(top + _TILE, n)
        sums = np.zeros((bottom - top, n - top))
        for first in range(0, n_columns, _COLUMNS):
            left = values[top:bottom, first : first + _COLUMNS].copy()
            right = np.empty((4, left.shape[1]), np.float32)
            for j in range(top, n, 4):
                for row in range(4):
                    source = values[j + row, first : first + _COLUMNS]
                    for k in range(len(source)):
                        right[row, k] = source[k]
                for i in range(0, bottom - top, 2):
                    _add_two_by_four(left, right, i, sums[:, j - top :])
        for i in range(top, bottom):
            for j in range(i, n):
                distances[i, j] = distances[j, i] = sums[i - top, j - top]
    return distances


@numba.njit(cache=True, parallel=True)
def _chebyshev(values: Matrix, by_size: NDArray[np.intp]) -> Matrix:
    """Values are not negative, so once two rows' largest are below the best difference, the rest are too."""
    n = len(values)
    distances = np.zeros((n, n))
    for i in numba.prange(n):
        for j in range(i + 1, n):
            largest = 0.0
            for rank in range(values.shape[1]):
                a, b = by_size[i, rank], by_size[j, rank]
                if max(values[i, a], values[j, b]) <= largest:
                    break
                largest = max(largest, abs(values[i, a] - values[j, a]), abs(values[i, b] - values[j, b]))
            distances[i, j] = distances[j, i] = largest
    return distances
