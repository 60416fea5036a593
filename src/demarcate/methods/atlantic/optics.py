"""OPTICS (Ankerst et al., SIGMOD 1999) on given distances, with ties broken as scikit-learn does."""

import heapq
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Reachability:
    """The reachability plot: all three arrays follow the order of the walk."""

    points: Indices
    heights: NDArray[np.float64]
    predecessors: Indices
    """The point that each was reached from, or -1."""


def walk_all_pairs(distances: NDArray[np.floating], min_pts: int) -> Reachability:
    """Order points by a square matrix of distances."""
    n = len(distances)
    waiting, heights = np.arange(n), np.full(n, np.inf)
    sources = np.full(n, -1)
    plot = Reachability(np.empty(n, np.int64), np.empty(n), np.empty(n, np.int64))
    for place in range(n):
        nearest = heights.argmin()
        point = plot.points[place] = waiting[nearest]
        plot.heights[place], plot.predecessors[place] = heights[nearest], sources[point]
        waiting, heights = np.delete(waiting, nearest), np.delete(heights, nearest)
        core = np.partition(distances[point], min_pts - 1)[min_pts - 1] if n >= min_pts else np.inf
        reached = np.maximum(distances[point, waiting], core)
        nearer = reached < heights
        heights[nearer], sources[waiting[nearer]] = reached[nearer], point
    return plot


def walk_band(distances: NDArray[np.floating], min_pts: int) -> Reachability:
    """Order points that see only their neighbours in line: `distances[i, radius + k]` is from i to i + k.

    Pairs that do not exist are infinite.
    """
    n, radius = len(distances), distances.shape[1] // 2
    cores = np.sort(distances, axis=1)[:, [min_pts - 1]]
    reached = np.maximum(distances, cores).tolist()
    heights, sources, done = [np.inf] * n, [-1] * n, [False] * n
    order: list[int] = []
    for seed in range(n):
        queue = [(np.inf, seed)]
        while queue:
            _, point = heapq.heappop(queue)
            if done[point]:
                continue
            done[point] = True
            order.append(point)
            for other, height in enumerate(reached[point], point - radius):
                if 0 <= other < n and height < heights[other] and not done[other]:
                    heights[other], sources[other] = height, point
                    heapq.heappush(queue, (height, other))
    points = np.array(order, np.int64)
    return Reachability(points, np.array(heights)[points], np.array(sources, np.int64)[points])


@dataclass
class _Descent:
    first: int
    last: int
    highest_since: float = 0.0


def valleys(plot: Reachability, min_pts: int, xi: float) -> list[tuple[int, int]]:
    """The ξ-clusters, as first and last places in the plot, each before those that contain it."""
    padded = np.append(plot.heights, np.inf)
    with np.errstate(invalid="ignore", divide="ignore"):
        ratios = padded[:-1] / padded[1:]
    heights = padded.tolist()
    falls, rises = (ratios > 1).tolist(), (ratios < 1).tolist()
    steep_down, steep_up = (ratios >= 1 / (1 - xi)).tolist(), (ratios <= 1 - xi).tolist()
    place_of = np.argsort(plot.points)
    reached_from = np.where(plot.predecessors < 0, -1, place_of[plot.predecessors]).tolist()
    found: list[tuple[int, int]] = []
    descents: list[_Descent] = []
    place, highest = 0, 0.0
    while place < len(ratios):
        highest = max(highest, heights[place])
        if not (steep_down[place] or steep_up[place]):
            place += 1
            continue
        descents = [d for d in descents if np.inf > highest <= heights[d.first] * (1 - xi)]
        for descent in descents:
            descent.highest_since = max(descent.highest_since, highest)
        if steep_down[place]:
            last = _end_of_slope(place, steep_down, rises, min_pts)
            descents.append(_Descent(place, last))
        else:
            last = _end_of_slope(place, steep_up, falls, min_pts)
            spans = (_valley(d, place, last, heights, reached_from, xi) for d in reversed(descents))
            found += [span for span in spans if span and span[1] - span[0] + 1 >= min_pts]
        place, highest = last + 1, 0.0
    return found


def _end_of_slope(first: int, steep: list[bool], turns_back: list[bool], min_pts: int) -> int:
    """A slope ends where the plot turns back, or stays gentle for more than `min_pts` points."""
    last = first
    for place in range(first + 1, len(steep)):
        if steep[place]:
            last = place
        elif turns_back[place] or place - last > min_pts:
            break
    return last


def _valley(
    descent: _Descent, foot: int, top: int, heights: list[float], reached_from: list[int], xi: float
) -> tuple[int, int] | None:
    """The cluster between a descent and the ascent from `foot` to `top`, if they make one."""
    first, last = descent.first, top
    left_rim, right_rim = heights[first], heights[top + 1]
    if right_rim * (1 - xi) < descent.highest_since:
        return None
    # The higher side is cut down to the level of the lower.
    if left_rim * (1 - xi) >= right_rim:
        while first < descent.last and heights[first + 1] > right_rim:
            first += 1
    elif right_rim * (1 - xi) >= left_rim:
        while last > foot and heights[last - 1] > left_rim:
            last -= 1
    # Schubert and Gertz (2018): a last point that was reached from outside does not belong.
    while last >= foot and heights[first] <= heights[last] and not first <= reached_from[last] < last:
        last -= 1
    return (first, last) if last >= foot else None


def leaf_labels(plot: Reachability, spans: list[tuple[int, int]]) -> Indices:
    """Each point's innermost cluster, or -1 for noise."""
    labels = np.full(len(plot.points), -1)
    count = 0
    for first, last in spans:
        members = plot.points[first : last + 1]
        if (labels[members] < 0).all():
            labels[members] = count
            count += 1
    return labels
