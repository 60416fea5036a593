"""TopDom (Shin et al., Nucleic Acids Res 44:e70, 2016), as a baseline."""

from itertools import pairwise

import numpy as np
from scipy.stats import mannwhitneyu

from demarcate.io.contacts.band import Band, Vector
from demarcate.methods.atlantic.insulation import square_sums
from demarcate.methods.atlantic.segments import Edges, Spans, split, stretches
from demarcate.methods.atlantic.settings import TopDomSettings


def topdom_tads(band: Band, settings: TopDomSettings) -> Spans:
    """Minima of the contacts across each bin's end, kept if those are fewer than on its two sides."""
    window = settings.window_bins
    sums, counts = square_sums(band, window, lag=1, first_diagonal=1)
    signal = sums / np.maximum(counts, 1)
    scores = _standardised_diagonals(band, 2 * window)
    parts = stretches(band, settings.min_gap)
    boundaries = []
    for first, end in parts:
        minima = first + 1 + _minima(signal[first:end])
        boundaries += [e for e in minima if _p_value(scores, e, window, first, end) < settings.p_value]
    return split(parts, np.array(boundaries, np.int64), min_bins=2)


def _turning_points(signal: Vector) -> list[int]:
    """Fit straight lines piece by piece: a line grows while its length outruns its points' distances."""
    heights = signal / (np.abs(np.diff(signal)).mean() or 1)
    points = [0]
    while (start := points[-1]) < len(heights) - 1:
        end, best = start + 1, -np.inf
        for trial in range(start + 1, len(heights)):
            run, rise = trial - start, heights[trial] - heights[start]
            length = np.hypot(run, rise)
            off_line = np.abs(rise * np.arange(run) - run * (heights[start:trial] - heights[start])) / length
            if (fitness := length - off_line.sum()) < best:
                break
            end, best = trial, fitness
        points.append(end)
    return points


def _minima(signal: Vector) -> Edges:
    if len(signal) < 4:
        return np.empty(0, np.int64)
    turns = _turning_points(signal)
    minima = {turn for turn in turns[1:-1] if signal[turn] < min(signal[turn - 1], signal[turn + 1])}
    for left, right in pairwise(turns):
        lowest = left + int(signal[left : right + 1].argmin())
        if left < lowest < right:
            minima.add(lowest)
    return np.array(sorted(minima), np.int64)


def _standardised_diagonals(band: Band, count: int) -> Vector:
    scores = np.full((count, band.n_bins), np.nan)
    for offset in range(1, min(count, band.n_diagonals)):
        values = band.diagonal(offset)
        if np.isfinite(values).any():
            scores[offset, : len(values)] = (values - np.nanmean(values)) / (np.nanstd(values) or 1)
    return scores


def _p_value(scores: Vector, edge: int, window: int, first: int, end: int) -> float:
    bins = np.arange(max(first, edge - window), min(end, edge + window))
    rows, columns = (bins[places] for places in np.triu_indices(len(bins), 1))
    values = scores[columns - rows, rows]
    crosses, known = (rows < edge) & (columns >= edge), np.isfinite(values)
    across, beside = values[crosses & known], values[~crosses & known]
    if not (len(across) and len(beside)):
        return 1.0
    return float(mannwhitneyu(across, beside, alternative="less", method="asymptotic").pvalue)
