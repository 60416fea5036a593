"""Averaging over the nearby spots that are alike: noise falls, and boundaries and thin layers stay."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from demarcate.core.parallel import in_threads
from demarcate.core.rows import Features, rows_by_group
from demarcate.core.spatial_graph import Positions, position_tree

_BANDWIDTH = 0.4
"""As a share of the median squared distance, in the guide, from a spot to those around it."""
_PAIRS_PER_BLOCK = 20_000
_FEWEST_AVERAGED, _MOST_AVERAGED = 6, 36
_KEPT_COVARIANCE = 0.7
_MOST_PROBES = 5000
_PROBED_COMPONENTS = 10


def spots_alike(components: Features, positions: Positions, slices: NDArray[np.integer]) -> int:
    """How many of its nearest spots covary with a spot at least 70% as much as the very nearest do.

    That is many in wide layers, and few where domains are a spot or two across.
    """
    leading = components[:, :_PROBED_COMPONENTS] - components[:, :_PROBED_COMPONENTS].mean(axis=0)
    sums, counts = np.zeros((2, _MOST_AVERAGED))
    for rows in rows_by_group(slices):
        probes, reach = rows[:: -(-len(slices) // _MOST_PROBES)], min(_MOST_AVERAGED, len(rows) - 1)
        around = rows[position_tree(positions[rows]).query(positions[probes], k=np.arange(reach + 1) + 1)[1]]
        sums[:reach] += np.einsum("ik,ijk->j", leading[probes], leading[around[:, 1:]])
        counts[:reach] += len(probes)
    covariances = np.convolve(sums / np.maximum(counts, 1), np.ones(_FEWEST_AVERAGED), "valid")
    fallen = np.flatnonzero(covariances < _KEPT_COVARIANCE * covariances[0])
    return max(_FEWEST_AVERAGED, int(fallen[0]) + _FEWEST_AVERAGED // 2) if len(fallen) else _MOST_AVERAGED


def guided_average(
    values: Features, guide: Features, positions: Positions, slices: NDArray[np.integer], n_averaged: int
) -> Features:
    """Average each spot with its `n_averaged` nearest, weighted by their closeness in `guide`."""
    averaged = np.empty_like(values)

    def average(
        rows: NDArray[np.intp], tree: KDTree, ranks: NDArray[np.intp], block: NDArray[np.intp]
    ) -> None:
        around = rows[tree.query(positions[block], k=ranks)[1]]
        offsets = guide[around] - guide[block, None]
        distances = np.einsum("ijk,ijk->ij", offsets, offsets)
        widths = _BANDWIDTH * np.median(distances, axis=1, keepdims=True) + 1e-12
        weights = np.exp(-distances / widths)
        averaged[block] = (weights[:, None] @ values[around])[:, 0] / weights.sum(axis=1, keepdims=True)

    for rows in rows_by_group(slices):
        ranks = np.arange(min(n_averaged, len(rows) - 1) + 1) + 1
        blocks = np.array_split(rows, -(-len(rows) * len(ranks) // _PAIRS_PER_BLOCK))
        list(in_threads(partial(average, rows, position_tree(positions[rows]), ranks), blocks, "Averaging"))
    return averaged
