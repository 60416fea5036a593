"""From boundaries to domains, which never span a gap. All callers share this."""

import math

import numpy as np
from numpy.typing import NDArray

from demarcate.io.contacts.band import Band, Spans

Edges = NDArray[np.int64]
"""Edge e lies between bins e - 1 and e."""
# Poorly covered stretches end a TAD too, once they are this many times as long as an assembly gap.
_POOR_GAPS = 4


def runs(flags: NDArray[np.bool_]) -> Spans:
    """Where `flags` is true without a break."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)


def stretches(band: Band, min_gap: int) -> Spans:
    """The parts of a chromosome between its gaps."""
    # A gap that straddles bins empties one bin fewer than it is long.
    n_empty = max(1, min_gap // band.bin_size - 1)
    inside = np.ones(band.n_bins, dtype=bool)
    for first, end in runs(~band.usable):
        empty = np.diff(runs(~band.covered[first:end])).max(initial=0)
        poor = end - first >= band.bins(_POOR_GAPS * min_gap, 2)
        if empty >= n_empty or poor or first == 0 or end == band.n_bins:
            inside[first:end] = False
    return runs(inside)


def split(spans: Spans, boundaries: Edges, min_bins: int = 1) -> Spans:
    """Cut spans at boundaries, and drop the pieces that are too short."""
    edges = np.union1d(spans, boundaries).astype(np.int64)
    pieces = np.column_stack([edges[:-1], edges[1:]])
    inside = np.searchsorted(spans.ravel(), pieces[:, 0], side="right") % 2 == 1
    return pieces[inside & (pieces[:, 1] - pieces[:, 0] >= min_bins)]


def bins_to_hold(band: Band, base_pairs: float) -> int:
    return math.ceil(base_pairs / band.bin_size)
