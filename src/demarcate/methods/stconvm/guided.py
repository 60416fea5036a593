"""Averaging over the nearby spots that are alike: noise falls, and boundaries and thin layers stay."""

import numpy as np
from numpy.typing import NDArray

from demarcate.core.rows import Features, rows_by_group
from demarcate.core.spatial_graph import Positions, position_tree
from demarcate.core.threads import thread_count

_BANDWIDTH = 0.4
"""As a share of the median squared distance, in the guide, from a spot to those around it."""
_PAIRS_PER_BLOCK = 60_000


def guided_average(
    values: Features, guide: Features, positions: Positions, slices: NDArray[np.integer], n_averaged: int
) -> Features:
    """Average each spot with its `n_averaged` nearest, weighted by their closeness in `guide`."""
    averaged = np.empty_like(values)
    for rows in rows_by_group(slices):
        tree = position_tree(positions[rows])
        # In a small section, so many spots would span whole domains.
        ranks = np.arange(min(n_averaged, max(6, len(rows) // 25), len(rows) - 1) + 1) + 1
        for block in np.array_split(rows, -(-len(rows) * len(ranks) // _PAIRS_PER_BLOCK)):
            around = rows[tree.query(positions[block], k=ranks, workers=thread_count())[1]]
            offsets = guide[around] - guide[block, None]
            distances = np.einsum("ijk,ijk->ij", offsets, offsets)
            widths = _BANDWIDTH * np.median(distances, axis=1, keepdims=True) + 1e-12
            weights = np.exp(-distances / widths)
            averaged[block] = (weights[:, None] @ values[around])[:, 0] / weights.sum(axis=1, keepdims=True)
    return averaged
