"""Several linear views of the expression. Each loses other domains, so their mixtures gain by voting."""

import numpy as np
from scipy import sparse

from demarcate.core.domains.consensus import Start
from demarcate.core.domains.partition import SURPLUS
from demarcate.core.rows import Features, product
from demarcate.methods.stconvm.graphs import neighbour_average

N_VIEWS = 4
_HOPS = (1, 4)
_WIDTHS = (8, 20)
_SPOTS_PER_COLUMN = 40
_SPOTS_PER_INPUT = 18
"""Among more components than the spots bear, some would be spatially coherent by chance."""
_LEADING_SHARE = 0.6
SMALL_ARRAY = 1000
_SMALL_SURPLUS = (1, 1, 1.2, 1.4)
"""Among few spots, surplus components settle on a handful of odd ones, and outlast the real domains."""


def view_width(n_spots: int, n_components: int) -> int:
    return min(int(np.clip(n_spots // _SPOTS_PER_COLUMN, *_WIDTHS)), n_components)


def expression_views(components: Features, graph: sparse.csr_array, width: int) -> Features:
    """Side by side: the leading components, and the directions that near and far neighbours share most."""
    inputs = components[:, : max(width + 4, len(components) // _SPOTS_PER_INPUT)]
    around = product(graph, inputs) / np.maximum(graph.sum(axis=1), 1e-6).astype(np.float32)[:, None]
    views = [inputs[:, :width]]
    for hops in _HOPS:
        views.append(inputs @ leading_axes(inputs, neighbour_average(graph, around, hops - 1), width))
    return np.hstack(views)


def leading_axes(first: Features, second: Features, width: int) -> Features:
    """The directions along which the two covary most: (columns, width)."""
    products = first.T @ (second - second.mean(axis=0))
    return np.linalg.eigh(products + products.T)[1][:, : -width - 1 : -1].astype(np.float32)


def view_columns(n_columns: int, n_views: int) -> list[slice]:
    width = n_columns // n_views
    return [slice(view * width, (view + 1) * width) for view in range(n_views)]


def starts_on_views(n_spots: int, n_columns: int, n_views: int) -> list[Start]:
    """For each view and surplus, one mixture on the whole view and one on its leading columns.

    On a small array, k-means takes the place of the second: few spots give a poor covariance.
    """
    views = view_columns(n_columns, n_views)
    if n_spots < SMALL_ARRAY:
        return [
            start
            for view in views
            for surplus in _SMALL_SURPLUS
            for start in (Start(view, surplus), Start(view, 1, spherical=True))
        ]
    width = n_columns // n_views
    leading = max(round(_LEADING_SHARE * width), min(width, 4))
    return [
        Start(slice(view.start, view.start + used), surplus)
        for view in views
        for used in (width, leading if view.start else width)
        for surplus in SURPLUS
    ]


def with_extremes_drawn_in(embedding: Features, n_views: int) -> Features:
    """In each view, a spot's distance from the mean becomes its square root, so that a few take no domain."""
    views = (embedding - embedding.mean(axis=0)).reshape(len(embedding), n_views, -1)
    return (views / np.linalg.norm(views, axis=2, keepdims=True).clip(1e-12) ** 0.5).reshape(embedding.shape)
