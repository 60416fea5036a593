import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from demarcate.core.expression import (
    column_moments,
    library_sizes,
    log_expression,
    log_normalise,
    value_kind,
    variable_genes,
)
from demarcate.errors import InputError


def counts(n_cells=300, n_genes=600, seed=0):
    rng = np.random.default_rng(seed)
    return rng.poisson(rng.lognormal(-1, 1.5, n_genes) * rng.gamma(2, 0.5, (n_cells, n_genes)))


def test_cells_are_scaled_to_the_median_size_and_empty_ones_stay_empty():
    given = sparse.csr_matrix(np.array([[1, 1], [0, 0], [6, 2], [0, 4]], np.float32))
    np.testing.assert_allclose(
        log_normalise(given).toarray(), np.log1p([[2, 2], [0, 0], [3, 1], [0, 4]]), 1e-6
    )
    np.testing.assert_allclose(log_normalise(given, genes=np.array([1]))[2, 0], np.log(2), 1e-6)
    assert given.sum() == 14


def test_normalised_values_are_not_normalised_again():
    once = log_normalise(counts())
    kinds = [value_kind(m) for m in (counts() * 1.0, counts() * 1.1, once, once.toarray() - 1)]
    assert kinds == ["counts", "linear", "log", "scaled"]
    assert (log_expression(once) != once).nnz == 0


def test_missing_values_are_refused():
    with pytest.raises(InputError, match="missing or infinite"):
        value_kind(np.array([[1, np.nan]]))


def test_variable_genes_match_scanpy():
    import scanpy as sc

    cells = sc.AnnData(sparse.csr_matrix(counts(), dtype=np.float32))
    theirs = sc.pp.highly_variable_genes(cells, flavor="seurat_v3", n_top_genes=100, inplace=False)
    np.testing.assert_array_equal(variable_genes(cells.X, 100), np.flatnonzero(theirs["highly_variable"]))


@given(st.integers(2, 200), st.integers(1, 3000), st.sampled_from([0.003, 0.05, 1]))
def test_tiny_and_nearly_empty_panels_give_genes_that_vary(n_cells, n_genes, depth):
    matrix = np.random.default_rng(0).binomial(counts(n_cells, n_genes), depth)
    varying = np.flatnonzero(matrix.std(axis=0))
    chosen = variable_genes(sparse.csr_matrix(matrix), 10)
    assert len(chosen) == min(10, len(varying)) and set(chosen) <= set(varying)


@given(st.integers(0, 1000), st.sampled_from([np.float32, np.int64]))
def test_sparse_sums_and_moments_equal_numpy_even_with_empty_rows_and_repeated_entries(seed, dtype):
    rng = np.random.default_rng(seed)
    starts = np.r_[0, 0, np.cumsum(rng.integers(0, 9, 6))]
    stored = rng.integers(1, 9, starts[-1]).astype(dtype), rng.integers(0, 5, starts[-1]), starts
    matrix, ceilings = sparse.csr_matrix(stored, (7, 5)), rng.uniform(1, 9, 5)
    dense = matrix.toarray()
    assert library_sizes(matrix).tolist() == dense.sum(axis=1).tolist()
    capped = np.minimum(dense, ceilings)
    expected = capped.mean(axis=0), capped.var(axis=0, ddof=1)
    np.testing.assert_allclose(column_moments(matrix, ceilings), expected, atol=1e-9)
