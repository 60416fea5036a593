"""OPTICS proposes where domains end; refinement places and tests each proposal."""

import numpy as np
from numpy.typing import NDArray

from demarcate.io.contacts.band import Band, Spans, Vector
from demarcate.methods.atlantic import optics
from demarcate.methods.atlantic.calls import Calls
from demarcate.methods.atlantic.embed import grid_step, neighbour_distances
from demarcate.methods.atlantic.insulation import insulation_score
from demarcate.methods.atlantic.segments import Edges, bins_to_hold, split, stretches
from demarcate.methods.atlantic.settings import AtlanticSettings
from demarcate.methods.atlantic.strength import Evidence, evidence

_FEWEST_BINS = 3


def cluster(band: Band, embedding: NDArray[np.floating], settings: AtlanticSettings) -> Calls:
    parts = stretches(band, settings.min_gap)
    found, finer = evidence(band, flank=settings.flank, reach=settings.reach)
    strength = found.strength
    clusters, reachability = _clusters(band, embedding, parts, settings)
    min_bins = bins_to_hold(band, settings.min_size)
    if not settings.refine:
        tads = clusters[clusters[:, 1] - clusters[:, 0] >= min_bins]
        return Calls(tads, strength, insulation_score(band), reachability=reachability)
    min_bins = max(min_bins, _FEWEST_BINS)
    proposed = _around(np.unique(clusters), grid_step(band, settings.flank), len(strength))
    passing = proposed & (strength >= settings.min_strength) & (found.z >= settings.min_z)
    tads = split(parts, _best_edges(strength, passing, parts, min_bins), min_bins)
    return Calls(tads, strength, insulation_score(band), _sub_tads(band, tads, finer, settings), reachability)


def _clusters(
    band: Band, embedding: NDArray[np.floating], parts: Spans, settings: AtlanticSettings
) -> tuple[Spans, Vector]:
    """The runs of bins that the clustering keeps together, and the reachability plot."""
    if settings.clustering == "none":
        return split(parts, np.arange(band.n_bins)), np.empty((0, 2))
    min_pts = settings.min_pts
    if settings.clustering == "rows":
        plot = optics.walk_all_pairs(embedding, min_pts)
        labels = np.where(
            band.usable, optics.leaf_labels(plot, optics.valleys(plot, min_pts, settings.xi)), -1
        )
        runs = split(parts, 1 + np.flatnonzero(np.diff(labels)))
        return runs[labels[runs[:, 0]] >= 0], np.column_stack([plot.points, plot.heights])
    step = grid_step(band, settings.flank)
    distances = neighbour_distances(embedding, min_pts - 1, settings.flank / (step * band.bin_size))
    plot = optics.walk_band(distances, min_pts)
    members = (plot.points[first : last + 1] for first, last in optics.valleys(plot, min_pts, settings.xi))
    ends = np.array([(bins.min(), bins.max() + 1) for bins in members], np.int64).ravel()
    return split(parts, ends * step), np.column_stack([plot.points * step, plot.heights])


def _around(edges: Edges, distance: int, n_edges: int) -> NDArray[np.bool_]:
    near = np.zeros(n_edges, dtype=bool)
    near[np.clip(edges[:, None] + np.arange(-distance, distance + 1), 0, n_edges - 1)] = True
    return near


def _best_edges(strength: Vector, passing: NDArray[np.bool_], within: Spans, min_bins: int) -> Edges:
    """Peaks of strength, the strongest first, as long as they leave no piece of `within` too short."""
    peaks = 1 + np.flatnonzero((strength[1:-1] > strength[:-2]) & (strength[1:-1] >= strength[2:]))
    peaks = peaks[passing[peaks]]
    taken = _around(np.unique(within), min_bins - 1, len(strength))
    chosen = []
    for edge in peaks[np.argsort(-strength[peaks], kind="stable")].tolist():
        if not taken[edge]:
            chosen.append(edge)
            taken[max(0, edge - min_bins + 1) : edge + min_bins] = True
    return np.array(chosen, np.int64)


def _sub_tads(band: Band, tads: Spans, finer: Evidence, settings: AtlanticSettings) -> Spans:
    """The pieces of TADs that split at half the scale. No cluster backs these, so the test is stricter."""
    passing = (finer.strength >= settings.min_strength / 2) & (finer.z >= settings.min_z + 1)
    min_bins = max(_FEWEST_BINS, bins_to_hold(band, settings.min_size / 2))
    inner = _best_edges(finer.strength, passing, tads, min_bins)
    pieces = split(tads, inner)
    return pieces[np.isin(pieces, inner).any(axis=1)]
