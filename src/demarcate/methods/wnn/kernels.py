"""The compiled loops of WNN. Each works on some cells, `rows`, so that threads can share the work."""

import numba
import numpy as np
from numpy.typing import NDArray

_compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@_compiled
def _square_distance(points: NDArray, first: int, second: int) -> float:
    total = points.dtype.type(0)
    for axis in range(points.shape[1]):
        difference = points[np.uint32(first), axis] - points[np.uint32(second), axis]
        total += difference * difference
    return total


@_compiled
def distances_to(points: NDArray, rows: NDArray, others: NDArray) -> NDArray[np.float64]:
    """From each of `rows` to its line of `others`."""
    distances = np.empty(others.shape)
    for line, row in enumerate(rows):
        for place in range(others.shape[1]):
            distances[line, place] = np.sqrt(_square_distance(points, row, others[line, place]))
    return distances


@_compiled
def _count_overlaps(
    members: NDArray, starts: NDArray, holders: NDArray, overlaps: NDArray, touched: NDArray
) -> int:
    """How many of `members` each cell's neighbourhood holds. Returns how many cells were `touched`."""
    n_touched = 0
    for member in members:
        for holder in holders[starts[member] : starts[member + 1]]:
            touched[n_touched] = holder
            n_touched += overlaps[holder] == 0
            overlaps[holder] += 1
    return n_touched


@_compiled
def bandwidths(
    points: NDArray, rows: NDArray, hoods: NDArray, starts: NDArray, holders: NDArray, nearest: NDArray
) -> NDArray[np.float64]:
    """The mean distance beyond `nearest` of the k cells whose neighbourhoods overlap a cell's least.

    Where overlaps tie, it is the k farthest of all that overlap no more than the k-th does.
    `holders[starts[j]:starts[j + 1]]` are the cells whose line of `hoods` holds j.
    """
    k = hoods.shape[1]
    widths, farthest = np.empty(len(rows)), np.empty(k)
    overlaps, touched = np.zeros(len(points), np.uint8), np.empty(len(points) + 1, np.int32)
    tally = np.empty(k + 1, np.int64)
    for line, row in enumerate(rows):
        n_touched = _count_overlaps(hoods[row], starts, holders, overlaps, touched)
        tally[:] = 0
        for cell in touched[:n_touched]:
            tally[overlaps[cell]] += 1
        wanted, level = min(k, n_touched), 1
        gathered = tally[1]
        while gathered < wanted:
            level += 1
            gathered += tally[level]
        farthest[:] = -1
        for cell in touched[:n_touched]:
            if overlaps[cell] <= level:
                square, place = _square_distance(points, row, cell), wanted - 1
                if square > farthest[place]:
                    while place and farthest[place - 1] < square:
                        farthest[place] = farthest[place - 1]
                        place -= 1
                    farthest[place] = square
            overlaps[cell] = 0
        total = 0.0
        for square in farthest[:wanted]:
            total += max(np.sqrt(square) - nearest[row], 0)
        widths[line] = total / wanted
    return widths


@_compiled
def unite(candidates: NDArray, n_cells: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The distinct entries of each line, end to end, and where each line's begin."""
    seen_in = np.full(n_cells, -1, np.int32)
    united, starts = np.empty(candidates.size + 1, np.int32), np.zeros(len(candidates) + 1, np.int64)
    count = 0
    for line in range(len(candidates)):
        for cell in candidates[line]:
            united[count] = cell
            count += seen_in[cell] != line
            seen_in[cell] = line
        starts[line + 1] = count
    return united[:count], starts


@_compiled
def add_affinities(
    affinities: NDArray,
    points: NDArray,
    rows: NDArray,
    united: NDArray,
    starts: NDArray,
    nearest: NDArray,
    widths: NDArray,
    weights: NDArray,
    logarithm: bool,
) -> None:
    """Add one modality's weighted kernel, or its logarithm, between `rows` and their parts of `united`."""
    squares = np.empty(np.diff(starts).max())
    for line, row in enumerate(rows):
        start, count = starts[line], starts[line + 1] - starts[line]
        # A loop of its own lets the processor wait for many cells' coordinates at once.
        for place in range(count):
            squares[place] = _square_distance(points, row, united[start + place])
        for place in range(count):
            exponent = -max(np.sqrt(squares[place]) - nearest[row], 0) / widths[row]
            affinities[start + place] += weights[row] * (exponent if logarithm else np.exp(exponent))


@_compiled
def strongest(affinities: NDArray, united: NDArray, starts: NDArray, k: int) -> tuple[NDArray, NDArray]:
    """Each line's k cells of highest affinity, and those affinities. Earlier cells win ties."""
    cells, best = np.empty((len(starts) - 1, k), np.int32), np.full((len(starts) - 1, k), -1e300)
    for line in range(len(cells)):
        for entry in range(starts[line], starts[line + 1]):
            place = k - 1
            if affinities[entry] > best[line, place]:
                while place and best[line, place - 1] < affinities[entry]:
                    best[line, place], cells[line, place] = best[line, place - 1], cells[line, place - 1]
                    place -= 1
                best[line, place], cells[line, place] = affinities[entry], united[entry]
    return cells, best
