import numpy as np
import pytest

from demarcate.core import umap
from demarcate.core.neighbours import nearest_neighbours


@pytest.fixture(scope="module")
def blobs():
    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=900)
    return 8 * np.eye(5, 12)[labels] + rng.normal(size=(900, 12)) * np.linspace(1, 0.2, 12), labels


def purity(layout, labels):
    return (labels[nearest_neighbours(layout, 10)[0]] == labels[:, None]).mean()


def test_groups_stay_apart_and_one_seed_gives_one_layout(blobs):
    points, labels = blobs
    layout = umap.umap_layout(points, seed=1)
    assert purity(layout, labels) > 0.99
    np.testing.assert_array_equal(layout, umap.umap_layout(points, seed=1))


def test_rows_beyond_the_limit_are_placed_in_their_groups(blobs, monkeypatch):
    monkeypatch.setattr(umap, "MOST_FITTED", 300)
    assert purity(umap.umap_layout(blobs[0]), blobs[1]) > 0.99


def test_a_point_between_two_islands_lands_on_one():
    points, layout = np.repeat([[0.0], [1.0]], 4, axis=0), np.repeat(np.float32([[0, 0], [20, 0]]), 4, axis=0)
    assert umap.place_in_layout(np.array([[0.51]]), points, layout)[0, 0] == pytest.approx(20)


@pytest.mark.parametrize("n_rows", [1, 2, 3, 40])
def test_few_or_identical_rows_get_finite_places(n_rows):
    assert np.isfinite(umap.umap_layout(np.ones((n_rows, 3)))).all()


@pytest.mark.slow
def test_graph_curve_and_layout_agree_with_umap_learn(blobs):
    from sklearn.manifold import trustworthiness
    from umap import UMAP

    points = blobs[0]
    theirs = UMAP(n_neighbors=15, min_dist=0.3, random_state=0, n_jobs=1).fit(points)
    assert (theirs._a, theirs._b) == pytest.approx((umap.CURVE_A, umap.CURVE_B), abs=1e-3)
    assert abs(umap.fuzzy_graph(*nearest_neighbours(points, 14)) - theirs.graph_).max() < 0.01
    ours = trustworthiness(points, umap.umap_layout(points))
    assert ours > trustworthiness(points, theirs.embedding_) - 0.005
