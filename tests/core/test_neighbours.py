import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from demarcate.core.neighbours import nearest_neighbours


@given(st.integers(2, 900), st.integers(1, 12), st.integers(1, 60), st.booleans())
def test_small_searches_are_exact_even_with_ties_and_far_from_the_origin(n, width, k, tied):
    points = np.random.default_rng(n).normal(size=(n, width))
    points = 1e6 + (points.round() if tied else points)
    indices, distances = nearest_neighbours(points, k)
    everything = cdist(points, points) + np.diag(np.full(n, np.inf))
    expected = np.sort(everything, axis=1)[:, : min(k, n - 1)]
    np.testing.assert_allclose(np.take_along_axis(everything, indices, 1) ** 2, expected**2, atol=1e-4)
    np.testing.assert_allclose(distances**2, expected**2, atol=1e-4)
    assert all(len(set(row)) == len(row) for row in indices)


def test_a_query_finds_what_a_kd_tree_finds():
    rng = np.random.default_rng(0)
    points, query = rng.normal(size=(3000, 4)), rng.normal(size=(500, 4)) + 1
    indices, _ = nearest_neighbours(points, 7, query=query)
    assert (indices == KDTree(points).query(query, 7)[1]).mean() > 0.999


@pytest.fixture(scope="module")
def many():
    rng = np.random.default_rng(0)
    return rng.normal(size=(15_000, 20)) + 3 * rng.normal(size=(8, 20))[rng.integers(8, size=15_000)]


def test_a_large_search_recalls_98_percent(many):
    indices, _ = nearest_neighbours(many, 50)
    truth = np.argsort(cdist(many[:300], many), axis=1)[:, 1:51]
    assert (indices[:300, :, None] == truth[:, None]).any(axis=2).mean() >= 0.98


def test_threads_do_not_change_the_result(many, monkeypatch):
    found = []
    for threads in "12":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(nearest_neighbours(many, 10, seed=3)[0])
    np.testing.assert_array_equal(*found)
