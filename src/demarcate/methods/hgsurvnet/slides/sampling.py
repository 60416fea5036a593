"""Choosing patches: at random, and along rings that shrink from each region's outline to its centre."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.measure import find_contours

from demarcate.io.slides.bag import NO_RING

RING_SCALES = (1.0, 0.75, 0.5, 0.25, 0.0)
"""A ring's id is its region's number times the count of these, plus the place of its scale here."""
_LEAST_REGION_PATCHES = 4


def sample_patches(
    tissue: NDArray[np.bool_], slide_size: tuple[int, int], side: int, *, n_patches: int, sampling: str
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """At most `n_patches` top-left corners (x, y) in level-0 pixels, and the ring of each.

    `tissue` covers the whole slide, and `side` is a patch's in level-0 pixels. The choice takes no seed,
    so that all analyses of a slide share its features.
    """
    scale = np.array(slide_size) / tissue.shape[::-1]
    side_in_mask = side / scale.max()
    coverage = ndimage.uniform_filter(tissue, max(1, round(side_in_mask)), output=np.float32)
    # A needle core may be thinner than half a patch.
    enough = coverage >= np.clip(coverage.max() / 2, 0.15, 0.5)

    def on_tissue(corners: NDArray[np.int64]) -> NDArray[np.bool_]:
        x, y = ((corners + side / 2) / scale).astype(int).T
        return enough[y, x]

    last = np.array(slide_size) - side
    grid = np.mgrid[: last[1] + 1 : side, : last[0] + 1 : side].reshape(2, -1)[::-1].T
    grid = grid[on_tissue(grid)] if sampling != "topological" else grid[:0]
    corners, rings = np.empty((0, 2), np.int64), np.empty(0, np.int32)
    if sampling != "random":
        centres, rings = _ring_points(enough, side_in_mask)
        corners = np.clip(((centres + 0.5) * scale - side / 2).round().astype(np.int64), 0, last)
        # Scaled rings can leave concave tissue, and those of a small region crowd each other.
        rows = np.flatnonzero(on_tissue(corners))
        rows = rows[np.sort(np.unique(corners[rows] // max(1, side // 2), axis=0, return_index=True)[1])]
        rows = rows[_evenly(len(rows), max(n_patches // 2, n_patches - len(grid)))]
        corners, rings = corners[rows], rings[rows]
        taken = set(map(tuple, (corners + side // 2) // side))
        grid = grid[[cell not in taken for cell in map(tuple, grid // side)]]
    # Reading in the slide's own order reuses decoded tiles.
    drawn = np.sort(np.random.default_rng(0).permutation(len(grid))[: n_patches - len(corners)])
    return np.vstack([corners, grid[drawn]]), np.r_[rings, np.full(len(drawn), NO_RING)].astype(np.int32)


def _evenly(count: int, most: int) -> NDArray[np.int64]:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _ring_points(tissue: NDArray[np.bool_], side: float) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Points (x, y) a patch apart along every ring of every region, in the mask's pixels."""
    regions, _ = ndimage.label(ndimage.binary_fill_holes(tissue))
    points, rings = [np.empty((0, 2))], [np.empty(0, np.int32)]
    number = 0
    for label, box in enumerate(ndimage.find_objects(regions), 1):
        region = np.pad(regions[box] == label, 1)
        if region.sum() < _LEAST_REGION_PATCHES * side**2:
            continue
        depth = ndimage.distance_transform_edt(region)
        # Half a patch in from the edge, the outer ring's patches lie on tissue.
        outline = max(find_contours(depth, min(side / 2, depth.max() / 2)), key=len)
        centre = np.array(ndimage.center_of_mass(region))
        if not region[tuple(centre.round().astype(int))]:
            centre = np.array(np.unravel_index(depth.argmax(), depth.shape))
        for place, ring_scale in enumerate(RING_SCALES):
            ring = _spaced(centre + ring_scale * (outline - centre), side)
            points.append((ring + np.array([box[0].start, box[1].start]) - 1)[:, ::-1])
            rings.append(np.full(len(ring), number * len(RING_SCALES) + place, np.int32))
        number += 1
    return np.vstack(points), np.concatenate(rings)


def _spaced(closed_line: NDArray[np.float64], spacing: float) -> NDArray[np.float64]:
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(closed_line, axis=0).T))]
    stops = np.linspace(0, along[-1], max(1, int(along[-1] / spacing)), endpoint=False)
    return np.column_stack([np.interp(stops, along, axis) for axis in closed_line.T])
