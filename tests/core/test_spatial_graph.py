import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from demarcate.core.spatial_graph import knn_graph, median_spacing, radius_graph


@given(st.integers(1, 60), st.integers(2, 3), st.integers(1, 6))
def test_graphs_match_brute_force_within_slices(n_cells, n_axes, k):
    rng = np.random.default_rng(n_cells)
    positions, slices = rng.integers(4, size=(n_cells, n_axes)) * 1.0, rng.integers(3, size=n_cells)
    distances = np.where(slices == slices[:, None], cdist(positions, positions), np.inf)
    np.fill_diagonal(distances, np.inf)
    np.testing.assert_array_equal(radius_graph(positions, 1.5, slices).toarray(), distances <= 1.5)
    for row, chosen in zip(distances, knn_graph(positions, k, slices).toarray() > 0, strict=True):
        np.testing.assert_array_equal(np.sort(row[chosen]), np.sort(row[np.isfinite(row)])[:k])


def test_spacing_ignores_duplicates_and_other_slices():
    grid = 7.0 * np.indices((5, 5)).reshape(2, -1).T
    assert median_spacing(np.vstack([grid, grid, grid + 1]), np.repeat([0, 0, 1], 25)) == 7
