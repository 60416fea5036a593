"""What core/ does differently above a size, tested by lowering that size."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from demarcate.core import batch, expression, markers, neighbours, pca, rows, spatial_graph


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    rates = rng.gamma(1, 1, (600, 3)) @ (rng.gamma(0.3, 1, (3, 60)) * [[3], [2], [1]])
    return sparse.csr_matrix(rng.poisson(rates), dtype=np.float32)


@pytest.mark.parametrize(
    ("name", "size", "least"),
    [
        ("MOST_ROWS_FITTED", 300, 0.95),
        ("_WIDEST_COVARIANCE", 10, 0.9999),
        ("_WIDEST_IN_DOUBLE_PRECISION", 10, 0.9999),
        ("_DENSITY_WHERE_BLAS_WINS", 1.1, 0.9999),
    ],
)
def test_every_way_to_principal_components_finds_those_of_lapack(counts, monkeypatch, name, size, least):
    monkeypatch.setattr(pca, name, size)
    found = pca.fit_pca(counts, 2, scale=False).project(counts)
    expected = np.linalg.svd(counts.toarray() - counts.toarray().mean(axis=0), full_matrices=False)[0]
    assert all(abs(np.corrcoef(found[:, axis], expected[:, axis])[0, 1]) > least for axis in (0, 1))


def test_small_blocks_change_no_expression(counts, monkeypatch):
    def results():
        logs = expression.log_normalise(counts)
        return (
            logs.toarray(),
            expression.column_moments(counts.toarray())[1],
            pca.fit_pca(logs, 2).project(logs),
        )

    expected = results()
    monkeypatch.setattr(expression, "_VALUES_PER_BLOCK", 1000)
    for ours, theirs in zip(results(), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
    assert expression.value_kind(sparse.vstack([counts, counts[:1] * 0.37], "csr")) != "counts"


def test_small_pieces_change_no_marker(counts, monkeypatch):
    groups, names = counts[:, 0].toarray().ravel() > 1, list(map(str, range(60)))
    expected = markers.find_markers(counts.log1p(), groups, names)
    monkeypatch.setattr(markers, "_VALUES_PER_PIECE", 500)
    assert len(expected) and markers.find_markers(counts.log1p(), groups, names).equals(expected)


@pytest.mark.parametrize(("judged", "recall"), [(None, 0.97), (10, 0.94)])
def test_the_search_keeps_its_recall_above_the_exact_limit(monkeypatch, judged, recall):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 100)
    points, found = np.random.default_rng(0).normal(size=(3000, 6)), np.empty((3000, 40), int)
    for tile, near, _ in neighbours.neighbour_tiles(points, 40, judged=judged):
        found[tile] = near
    truth = cdist(points[:300], points).argsort(axis=1)[:, 1 : 1 + (judged or 40)]
    assert (truth[:, :, None] == found[:300, None]).any(axis=2).mean() > recall


def test_batches_are_aligned_from_a_draw_and_in_blocks(monkeypatch):
    for name, size in (
        ("_MOST_CELLS_FITTED", 400),
        ("_FEWEST_FITTED_PER_BATCH", 100),
        ("_ROWS_PER_BLOCK", 64),
    ):
        monkeypatch.setattr(batch, name, size)
    rng = np.random.default_rng(0)
    types, batches = rng.integers(3, size=1500), (np.arange(1500) < 200).astype(int)
    points = 8 * np.eye(3, 6)[types] + 3 * np.outer(batches, np.eye(6)[5]) + rng.normal(size=(1500, 6))
    aligned = batch.harmonise(points, batches)
    assert abs(aligned[:200, 5].mean() - aligned[200:, 5].mean()) < 1
    assert (aligned[:, :3].argmax(axis=1) == types).mean() > 0.99


def test_a_draw_keeps_small_groups_whole():
    codes = np.repeat([0, 1, -1], [20_000, 30, 50])
    sizes = np.bincount(codes[rows.draw_by_group(codes, 1000, 0)])
    assert 850 < sizes[0] < 1150 and sizes[1] == 30
    assert len(set(rows.rows_to_fit(100, np.random.default_rng(0), 40))) == 40


def test_the_spacing_of_some_cells_is_that_of_all():
    xy, slices = np.random.default_rng(0).random((6000, 2)), np.arange(6000) % 2
    expected = spatial_graph.median_spacing(xy, slices)
    assert spatial_graph.median_spacing(xy, slices, most=600) == pytest.approx(expected, rel=0.06)


@pytest.mark.parametrize("scale", [1, 2**58])
def test_a_stable_order_is_numpys_also_where_keys_would_overflow(scale):
    keys = np.random.default_rng(0).integers(20, size=300) * scale
    np.testing.assert_array_equal(rows.stable_order(keys), np.argsort(keys, kind="stable"))


def test_the_rough_spacing_of_many_cells_is_near_that_of_all():
    xy = np.random.default_rng(0).random((30_000, 2))
    assert spatial_graph.rough_spacing(xy) == pytest.approx(0.47 / 30_000**0.5, rel=0.06)


def test_covariances_do_not_depend_on_the_bands_or_threads(monkeypatch):
    values = sparse.random(200, 300, 0.05, "csr", np.float32, np.random.default_rng(0))
    centred = values.toarray() - (means := values.toarray().mean(axis=0, dtype=float))
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    np.testing.assert_allclose(pca.scatter_matrix(values, means), centred.T @ centred, atol=1e-5)
