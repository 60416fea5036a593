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
def _square_distances(points: NDArray, row: int, others: NDArray, squares: NDArray) -> None:
    """A loop of its own lets the processor wait for many cells' coordinates at once."""
    for place in range(len(others)):
        squares[place] = _square_distance(points, row, others[place])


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
def shared_counts(
    hoods: NDArray, starts: NDArray, holders: NDArray, fewest: int, n_cells: int
) -> tuple[NDArray[np.uint8], NDArray[np.int32], NDArray[np.int64]]:
    """For each line of `hoods`, the cells that share at least `fewest` of its members: the arrays of CSR."""
    overlaps, touched = np.zeros(n_cells, np.uint8), np.empty(n_cells + 1, np.int32)
    room = 1
    for member in hoods.ravel():
        room += starts[member + 1] - starts[member]
    counts, cells = np.empty(room // fewest + 1, np.uint8), np.empty(room // fewest + 1, np.int32)
    bounds, found = np.zeros(len(hoods) + 1, np.int64), 0
    for line in range(len(hoods)):
        for cell in touched[: _count_overlaps(hoods[line], starts, holders, overlaps, touched)]:
            counts[found], cells[found] = overlaps[cell], cell
            found += overlaps[cell] >= fewest
            overlaps[cell] = 0
        bounds[line + 1] = found
    return counts[:found].copy(), cells[:found].copy(), bounds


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
    tally, squares = np.empty(k + 1, np.int64), np.empty(len(points))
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
        n_kept = 0
        for cell in touched[:n_touched]:
            touched[n_kept] = cell
            n_kept += overlaps[cell] <= level
            overlaps[cell] = 0
        _square_distances(points, row, touched[:n_kept], squares)
        farthest[:] = -1
        for square in squares[:n_kept]:
            place = wanted - 1
            if square > farthest[place]:
                while place and farthest[place - 1] < square:
                    farthest[place] = farthest[place - 1]
                    place -= 1
                farthest[place] = square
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
        _square_distances(points, row, united[start : start + count], squares)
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
