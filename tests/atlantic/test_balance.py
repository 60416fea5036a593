import hictkpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from demarcate.methods.atlantic.balance import balance


def balanced(matrix, **options):
    found = balance(sparse.csr_array(np.triu(matrix).astype(np.float32)), **{"min_coverage": 0, **options})
    return found, np.nan_to_num(matrix * np.outer(found.weights, found.weights))


@given(st.integers(0, 1000), st.integers(5, 60))
def test_planted_biases_are_recovered_and_the_total_is_kept(seed, n):
    bias = np.random.default_rng(seed).permutation(np.geomspace(0.3, 3, n))
    apart = np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
    matrix = np.outer(bias, bias) * 100 / (1 + np.minimum(apart, n - apart))
    found, result = balanced(matrix)
    np.testing.assert_allclose(found.weights * bias, (found.weights * bias).mean(), rtol=1e-3)
    assert result.sum() == pytest.approx(matrix.sum(), rel=1e-3)


@pytest.mark.parametrize("scale", [1, 1e-5])
def test_a_balanced_matrix_is_left_alone(dense, scale):
    _, result = balanced(dense)
    found, _ = balanced((100 * result).round() * scale)
    assert found.state == "already balanced"
    assert set(found.weights[dense.any(axis=0)]) == {1}


def test_a_shallow_map_converges_once_poor_bins_are_dropped(dense):
    thin = np.random.default_rng(0).binomial(np.triu(dense).astype(int), 0.003)
    thin = thin + np.triu(thin, 1).T
    found, result = balanced(thin)
    kept = np.isfinite(found.weights)
    assert found.state == "KR"
    assert 0.5 < kept.sum() / thin.any(axis=0).sum() < 1
    np.testing.assert_allclose(result.sum(axis=0)[kept], result.sum() / kept.sum(), rtol=1e-3)


def test_weights_match_those_that_juicer_stored(data, opened):
    path = data / "hic/formats/HMEC_50kb.hg19.v8.hic"
    ours = balance(opened(path).matrix("22", 50_000), min_coverage=0).weights
    file = hictkpy.File(path, 50_000)
    stored = file.weights("KR", divisive=True)[file.bins().get_id("22", 0) :][: len(ours)]
    assert np.isfinite(ours).sum() == 701
    np.testing.assert_allclose(1 / ours, np.where(stored > 0, stored, np.nan), rtol=2e-4)
