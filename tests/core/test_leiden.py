import numpy as np
from scipy import sparse

from demarcate.core.leiden import leiden


def test_cliques_are_found_and_numbered_by_size():
    graph = sparse.block_diag([sparse.coo_array(np.ones((size, size))) for size in (5, 9, 1, 7)]).tolil()
    graph[0, 6] = 1
    np.testing.assert_array_equal(leiden(graph.tocsr(), 1), np.repeat([2, 0, 3, 1], [5, 9, 1, 7]))


def test_the_seed_decides_the_partition():
    graph = sparse.csr_matrix(np.random.default_rng(0).random((200, 200)) < 0.03, dtype=float)
    assert (leiden(graph, 1, seed=1) == leiden(graph, 1, seed=1)).all()
    assert (leiden(graph, 1, seed=1) != leiden(graph, 1, seed=2)).any()
