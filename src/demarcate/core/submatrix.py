"""Taking rows and columns out of a large matrix, on all of the job's threads."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.parallel import in_threads

_VALUES_PER_PIECE = 1 << 21


def submatrix(
    matrix: Any, *, rows: NDArray[np.integer] | None = None, columns: NDArray[np.integer] | None = None
) -> Any:
    """A copy of `matrix[rows][:, columns]`, where None stands for all."""
    is_plain = sparse.issparse(matrix) and matrix.format == "csr" and matrix.dtype == np.float32
    if not is_plain or (columns is not None and (np.diff(columns) <= 0).any()):
        taken = matrix if rows is None else matrix[rows]
        taken = taken if columns is None else taken[:, columns]
        return matrix.copy() if taken is matrix else taken
    rows = np.arange(matrix.shape[0]) if rows is None else rows
    columns = np.arange(matrix.shape[1]) if columns is None else columns
    places = np.full(matrix.shape[1], -1, np.int32)
    places[columns] = np.arange(len(columns))
    starts, stops = matrix.indptr[:-1][rows], matrix.indptr[1:][rows]
    sizes = (stops - starts).astype(np.int64)
    step = max(1, _VALUES_PER_PIECE * len(rows) // max(int(sizes.sum()), 1))
    pieces = [slice(start, start + step) for start in range(0, len(rows), step)]

    def count(piece: slice) -> None:
        _count(starts[piece], stops[piece], matrix.indices, places, sizes[piece])

    if len(columns) < matrix.shape[1]:
        list(in_threads(count, pieces, "Counting values"))
    bounds = np.r_[0, np.cumsum(sizes)]
    indices, values = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.float32)

    def copy(piece: slice) -> None:
        own = slice(bounds[piece.start], bounds[min(piece.stop, len(rows))])
        _copy(starts[piece], stops[piece], matrix.indices, matrix.data, places, indices[own], values[own])

    list(in_threads(copy, pieces, "Copying values"))
    narrow_bounds = bounds.astype(np.int32) if bounds[-1] < 2**31 else bounds
    return type(matrix)((values, indices, narrow_bounds), shape=(len(rows), len(columns)))


@numba.njit(cache=True, nogil=True)
def _count(starts: NDArray, stops: NDArray, columns: NDArray, places: NDArray, sizes: NDArray) -> None:
    for row in range(len(starts)):
        size = 0
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            size += places[np.uint32(columns[entry])] >= 0
        sizes[row] = size


@numba.njit(cache=True, nogil=True)
def _copy(
    starts: NDArray,
    stops: NDArray,
    columns: NDArray,
    values: NDArray,
    places: NDArray,
    new_columns: NDArray,
    new_values: NDArray,
) -> None:
    filled, room = np.uint64(0), np.uint64(len(new_values))
    for row in range(len(starts)):
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            if filled == room:
                return
            # Writing every value and keeping some is faster than a branch that cannot be predicted.
            place = places[np.uint32(columns[entry])]
            new_columns[filled], new_values[filled] = place, values[entry]
            filled += np.uint64(place >= 0)
