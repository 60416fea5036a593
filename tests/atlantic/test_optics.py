import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import OPTICS, cluster_optics_xi
from sklearn.metrics import pairwise_distances

import demarcate
from demarcate.methods.atlantic import optics
from demarcate.methods.atlantic.row_distances import row_distances

DISTANCES = ("manhattan", "euclidean", "chebyshev", "cosine")


@pytest.mark.parametrize("distance", DISTANCES)
def test_row_distances_match_scipy(distance):
    rows = np.random.default_rng(0).gamma(0.5, 9, (131, 1100)).astype(np.float32)
    expected = cdist(rows, rows, distance.replace("manhattan", "cityblock"))
    np.testing.assert_allclose(row_distances(rows, distance), expected, rtol=1e-5, atol=1e-9)


@given(st.integers(0, 10_000), st.integers(2, 8), st.sampled_from([0.01, 0.05, 0.2]))
def test_the_walk_and_its_clusters_match_scikit_learn_with_ties(seed, min_pts, xi):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(60, 2)) * 6 + 25 * rng.integers(0, 3, (60, 2))).round()
    distances = cdist(points, points, "cityblock")
    theirs = OPTICS(min_samples=min_pts, xi=xi, metric="precomputed").fit(distances)
    plot = optics.walk_all_pairs(distances, min_pts)
    np.testing.assert_array_equal(plot.points, theirs.ordering_)
    np.testing.assert_array_equal(optics.leaf_labels(plot, optics.valleys(plot, min_pts, xi)), theirs.labels_)


@given(st.integers(0, 10_000))
def test_the_walk_on_a_band_equals_that_on_all_pairs_with_the_far_ones_infinite(seed):
    line = np.random.default_rng(seed).normal(size=50)
    full = np.abs(np.subtract.outer(line, line))
    full[np.abs(np.subtract.outer(np.arange(50), np.arange(50))) > 3] = np.inf
    padded = np.pad(full, ((0, 0), (3, 3)), constant_values=np.inf)
    ours = optics.walk_band(np.array([padded[i, i : i + 7] for i in range(50)]), 3)
    whole = optics.walk_all_pairs(full, 3)
    np.testing.assert_array_equal(list(vars(ours).values()), list(vars(whole).values()))
    by_point = np.argsort(ours.points)
    _, theirs = cluster_optics_xi(
        reachability=ours.heights[by_point],
        predecessor=ours.predecessors[by_point],
        ordering=ours.points,
        min_samples=3,
    )
    assert optics.valleys(ours, 3, 0.05) == list(map(tuple, theirs))


def published(matrix, bin_size, distance, min_pts):
    # Left to itself, scikit-learn works out each cosine twice, and its rounding then breaks ties.
    given = pairwise_distances(matrix, metric="cosine") if distance == "cosine" else matrix
    labels = OPTICS(min_samples=min_pts, metric=distance.replace("cosine", "precomputed")).fit(given).labels_
    labels[~matrix.any(axis=1)] = -1
    cuts = np.r_[0, np.flatnonzero(np.diff(labels)) + 1, len(labels)]
    spans = np.column_stack([cuts[:-1], cuts[1:]])[labels[cuts[:-1]] >= 0] * bin_size
    return spans[np.diff(spans)[:, 0] >= 200_000]


@pytest.mark.parametrize(
    ("distance", "min_pts"), [*((d, 4) for d in DISTANCES), ("manhattan", 3), ("manhattan", 14)]
)
def test_the_preset_gives_the_tads_of_scikit_learn(distance, min_pts, dense, band_of):
    # Without the decay by distance, so that every setting finds clusters.
    apart = np.abs(np.subtract.outer(np.arange(240), np.arange(240)))
    band = band_of(dense[:240, :240] * np.minimum(apart, 10), 100_000, min_coverage=0, max_distance=None)
    matrix = band.rows(0, band.n_bins).astype(float)
    ours = demarcate.atlantic(
        matrix, chrom="1", bin_size=100_000, preset="paper", distance=distance, min_pts=min_pts
    )
    expected = published(matrix, 100_000, distance, min_pts)
    assert len(expected) > 0
    np.testing.assert_array_equal(ours.tads[["start", "end"]], expected)


@pytest.mark.slow
@pytest.mark.parametrize("distance", DISTANCES)
def test_the_preset_gives_the_tads_of_scikit_learn_on_the_authors_matrix(distance, data):
    path = data / "hic/real/GM12878_chr19_50kb_KR.hg38.dense.txt.gz"
    ours = demarcate.atlantic(path, preset="paper", distance=distance).tads
    np.testing.assert_array_equal(ours[["start", "end"]], published(np.loadtxt(path), 50_000, distance, 4))
    assert distance != "manhattan" or len(ours) == 109
