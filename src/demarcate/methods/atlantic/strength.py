"""How strongly each edge between two bins separates the contacts on its sides."""

from dataclasses import dataclass

import numpy as np

from demarcate.io.contacts.band import Band, Vector, running_sums

FEWEST_BINS_REACHED = 10
_NARROW_SHARE = 0.25


@dataclass(frozen=True)
class Evidence:
    """For a boundary at each of the bins + 1 edges."""

    strength: Vector
    z: Vector


def evidence(band: Band, *, flank: int, reach: int) -> tuple[Evidence, Evidence]:
    """The evidence for boundaries of TADs and, at half the scale, of sub-TADs. Sizes are in bp.

    A TAD boundary's strength blends both scales: the wide one is steadier, the narrow one sharper.
    """
    (wide, z), (narrow, narrow_z) = (
        contrast(band, flank=band.bins(flank / part), reach=band.bins(reach / part, FEWEST_BINS_REACHED))
        for part in (1, 2)
    )
    return Evidence(wide + _NARROW_SHARE * (narrow - wide), z), Evidence(narrow, narrow_z)


def contrast(band: Band, *, flank: int, reach: int) -> tuple[Vector, Vector]:
    """At each of the bins + 1 edges: observed over expected beside it less that across it, and a z-score.

    On each diagonal up to `reach` bins, the cells that cross the edge are compared with the `flank` cells
    next to them on either side. Cells of one diagonal share their distance, so its decay cancels. Near
    diagonals weigh most: they place a boundary sharply, and a shallow map has its contacts there.
    """
    n_edges = band.n_bins + 1
    beside, across, variance, total = np.zeros((4, n_edges))
    for offset in range(1, min(reach + 1, band.n_diagonals)):
        values = band.enrichment(offset)
        width = min(flank, offset)
        n_beside, n_across = _beside_and_across(values * 0 + 1, offset, width)
        weight = n_beside * (n_across > 0) / offset
        per_beside, per_across = weight / np.maximum(n_beside, 1), weight / np.maximum(n_across, 1)
        sum_beside, sum_across = _beside_and_across(values, offset, width)
        noise_beside, noise_across = _beside_and_across(_noise(band, offset), offset, width)
        beside += per_beside * sum_beside
        across += per_across * sum_across
        variance += per_beside**2 * noise_beside + per_across**2 * noise_across
        total += weight
    excess = beside - across
    return excess / np.where(total > 0, total, 1), excess / np.sqrt(variance + 1e-12)


def _beside_and_across(values: Vector, offset: int, width: int) -> tuple[Vector, Vector]:
    pad, n_edges = offset + width, len(values) + offset + 1
    sums = running_sums(values, pad)
    outer_left, left, right, outer_right = (
        sums[pad + shift :][:n_edges] for shift in (-offset - width, -offset, 0, width)
    )
    return left - outer_left + outer_right - right, right - left


def _noise(band: Band, offset: int) -> Vector:
    """Each cell's variance on a diagonal: the diagonal's own, and more where bins were scaled up.

    It is read off the crosswise differences in squares of four cells, where an edge or a stripe cancels.
    """
    scale = band.weights[:-offset] * band.weights[offset:]
    offset = min(max(offset, 2), band.n_diagonals - 2)
    near, middle, far = (band.enrichment(offset + step) for step in (-1, 0, 1))
    crosswise = middle[:-1] + middle[1:] - far - near[1:-1]
    squares = crosswise**2 / (4 * band.weights[: -offset - 1] * band.weights[offset + 1 :])
    known = squares[np.isfinite(squares)]
    return scale * (known.mean() if len(known) else 0)
