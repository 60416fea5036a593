import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from demarcate.errors import InputError
from demarcate.methods.mender.composition import ring_composition
from demarcate.methods.mender.layout import Layout
from demarcate.methods.mender.rings import Rings


def counted(rings, states, n_states):
    counts = np.full((len(states), rings.n_rings, n_states), np.nan)
    for block in map(rings.block, rings.runs()):
        counts[block.centres] = block.count(states.astype(np.int16), n_states, np.eye(rings.n_rings))
    return counts


def by_definition(ring_of_pair, states, n_rings, n_states):
    members = (states[..., None] == np.arange(n_states)).sum(axis=1).astype(float)
    return np.stack([(ring_of_pair == ring) @ members for ring in range(n_rings)], axis=1)


@given(st.integers(1, 300), st.integers(2, 3), st.integers(1, 7), st.booleans(), st.integers(0, 99))
def test_ring_counts_match_brute_force(n_cells, n_axes, n_rings, on_whole_numbers, seed):
    rng = np.random.default_rng(seed)
    positions = rng.uniform(-9, 9, (n_cells, n_axes))
    # Whole numbers give duplicates, and distances that fall exactly on the edge of a ring.
    positions = positions.round() if on_whole_numbers else positions
    slices, states = rng.integers(3, size=n_cells), rng.integers([-1, 3], [3, 5], (n_cells, 2))
    ring_of_pair = np.where(slices == slices[:, None], np.floor(cdist(positions, positions)), -1)
    np.testing.assert_array_equal(
        counted(Rings(positions, slices, n_rings), states, 5), by_definition(ring_of_pair, states, n_rings, 5)
    )


def test_counts_are_the_same_across_blocks_and_beside_a_far_outlier():
    rng = np.random.default_rng(0)
    positions, states = rng.uniform(0, 60, (2500, 2)), rng.integers(3, size=(2500, 1))
    positions[7] = (-3e8, 4e8)
    np.testing.assert_array_equal(
        counted(Rings(positions, np.zeros(2500, int), 4), states, 3),
        by_definition(np.floor(cdist(positions, positions)), states, 4, 3),
    )


@pytest.mark.parametrize("shear", [(0, 1), (0.5, 0.75**0.5)], ids=["square", "hex"])
def test_rings_on_grids_are_hops_around_holes(shear):
    rng = np.random.default_rng(0)
    positions = (np.indices((12, 12)).reshape(2, -1).T @ np.array([(1, 0), shear]))[rng.random(144) < 0.8]
    slices, states = (positions[:, 0] > 8).astype(int), rng.integers(4, size=(len(positions), 1))
    touching = np.isclose(cdist(positions, positions), 1) & (slices == slices[:, None])
    ring_of_pair = np.maximum(shortest_path(touching, unweighted=True) - 1, 0)
    np.testing.assert_array_equal(
        counted(Rings(positions, slices, 3, hops=True), states, 4), by_definition(ring_of_pair, states, 3, 4)
    )


def test_the_graph_joins_the_other_cells_within_reach():
    positions = np.random.default_rng(0).uniform(0, 20, (200, 2))
    expected = (cdist(positions, positions) < 2) & ~np.eye(200, dtype=bool)
    np.testing.assert_array_equal(Rings(positions, np.zeros(200, int), 2).graph().toarray(), expected)


def test_a_heap_of_cells_at_one_position_is_refused():
    rings = Rings(np.zeros((40_000, 2)), np.zeros(40_000, int), 6)
    with pytest.raises(InputError, match="40,000 cells lie around one cell"):
        rings.block(rings.runs()[0])


def test_composition_of_four_cells_in_a_row():
    layout = Layout(np.array([[0, 0], [1.5, 0], [3, 0], [3.5, 0]]), np.zeros(4, np.int32), hops=False)
    labels, states = np.array([0, 0, 1, 1], np.int32), np.array([0, 1, 1, 1], np.int16)
    table = ring_composition(labels, states, ["a", "b"], layout, 2, seed=0).set_index(
        ["domain", "ring", "state"]
    )
    assert table["mean_cells"].tolist() == [0.5, 0.5, 0.5, 0.5, 0.5, 1, 0, 1, 0, 2, 0, 0.5]
    assert table.loc[(1, 2, "b"), "share"] == pytest.approx(2 / 3)
