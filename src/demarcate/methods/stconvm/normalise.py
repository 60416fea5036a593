"""What STConVM needs beyond plain log expression: for shallow spots, and for panels of antibodies."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from demarcate.core.expression import Matrix, library_sizes, value_kind
from demarcate.core.pca import Pca
from demarcate.core.rows import Features

_MOST_ANTIBODIES = 400
_LEAST_MEDIAN_COUNT = 15
_DEPTHS = 16
_HIGHEST_COUNT = 40


def is_antibody_panel(values: Matrix) -> bool:
    """Few features, most of which every spot has in numbers. Transcripts are neither."""
    if values.shape[1] > _MOST_ANTIBODIES or value_kind(values) != "counts":
        return False
    return bool(np.median(_dense(values[:: -(-values.shape[0] // 2000)])) >= _LEAST_MEDIAN_COUNT)


def centred_log_ratios(counts: Matrix) -> Features:
    """Each count's logarithm, less the spot's mean. Unlike a total, no one abundant antibody leads that."""
    logs = np.log1p(_dense(counts), dtype=np.float32)
    logs -= logs.mean(axis=1, keepdims=True)
    return logs


def scores_of_depth(counts: Matrix, genes: NDArray[np.intp], pca: Pca) -> Features:
    """The components that each spot would have on average if its counts were drawn from the whole tissue.

    A shallow spot is mostly zeros, which lower its log expression of every gene. Without these scores,
    shallow spots have nothing in common.
    """
    sizes = np.maximum(library_sizes(counts), 1)
    shares = np.asarray(counts.sum(axis=0, dtype=np.float64)).ravel()[genes] / sizes.sum()
    depths, total = (
        np.geomspace(sizes.min(), sizes.max(), _DEPTHS),
        np.median(sizes[library_sizes(counts) > 0]),
    )
    drawn = np.arange(_HIGHEST_COUNT)[:, None]
    expected = np.empty((_DEPTHS, len(genes)))
    for row, depth in zip(expected, depths, strict=True):
        rates = depth * shares
        chances = np.exp(special.xlogy(drawn, rates) - rates - special.gammaln(drawn + 1))
        summed = (chances * np.log1p(drawn * total / depth)).sum(axis=0)
        # The second-order expansion, where the sum would need more terms.
        expanded = np.log1p(total * shares) - rates / (2 * (rates + depth / total) ** 2)
        row[:] = np.where(rates < _HIGHEST_COUNT / 2.5, summed, expanded)
    place = np.interp(np.log(sizes), np.log(depths), np.arange(_DEPTHS))[:, None]
    return np.maximum(1 - np.abs(place - np.arange(_DEPTHS)), 0).astype(np.float32) @ pca.project(expected)


def _dense(values: Matrix) -> NDArray:
    return values.toarray() if sparse.issparse(values) else np.asarray(values)
