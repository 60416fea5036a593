import random

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse import csgraph

from demarcate.core.leiden import leiden, neighbour_graph


def test_cliques_are_found_and_numbered_by_size():
    graph = sparse.block_diag([sparse.coo_array(np.ones((size, size))) for size in (5, 9, 1, 7)]).tolil()
    graph[0, 6] = graph[6, 0] = 1
    np.testing.assert_array_equal(leiden(graph.tocsr(), 1), np.repeat([2, 0, 3, 1], [5, 9, 1, 7]))


def test_the_seed_decides_the_partition():
    graph = sparse.csr_matrix(np.random.default_rng(0).random((200, 200)) < 0.03, dtype=float)
    graph += graph.T
    assert (leiden(graph, 1, seed=1) == leiden(graph, 1, seed=1)).all()
    assert (leiden(graph, 1, seed=1) != leiden(graph, 1, seed=2)).any()


def blobs(seed, n_blobs):
    rng = np.random.default_rng(seed)
    truth = rng.integers(n_blobs, size=1500)
    return neighbour_graph(rng.normal(0, 1.2, (n_blobs, 8))[truth] + rng.normal(size=(1500, 8)), 12)


@pytest.mark.parametrize("resolution", [0.3, 1, 3])
def test_modularity_is_as_high_as_igraphs(resolution):
    gaps = []
    for seed in range(6):
        graph = blobs(seed, 3 + 2 * seed)
        upper = sparse.triu(graph).tocoo()
        oracle, options = igraph.Graph(np.column_stack(upper.coords)), {"weights": upper.data.tolist()}
        random.seed(seed)
        theirs = oracle.community_leiden("modularity", resolution=resolution, **options).membership
        scores = [
            oracle.modularity(labels, resolution=resolution, **options)
            for labels in (leiden(graph, resolution, seed=seed), theirs)
        ]
        gaps.append(scores[0] - scores[1])
    assert min(gaps) > -0.01 and np.mean(gaps) > -0.002


@given(st.integers(0, 10**6), st.integers(1, 120), st.floats(0, 0.2), st.floats(0.05, 8))
def test_every_community_is_connected_and_loops_change_nothing(seed, size, density, resolution):
    half = sparse.random_array((size, size), density=density, rng=np.random.default_rng(seed))
    graph = sparse.csr_array((8 * sparse.triu(half + half.T, 1)).ceil())
    graph += graph.T
    labels = leiden(graph, resolution, seed=seed)
    within = graph * (labels[:, None] == labels)
    assert csgraph.connected_components(within > 0)[0] == labels.max() + 1
    np.testing.assert_array_equal(leiden(graph + sparse.eye_array(size), resolution, seed=seed), labels)
