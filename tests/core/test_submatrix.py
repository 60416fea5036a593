import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from demarcate.core import rows as row_tools
from demarcate.core import submatrix as taking
from demarcate.core.expression import column_moments, library_sizes, value_kind


@given(st.integers(0, 2**31), st.integers(1, 40), st.integers(1, 12), st.booleans(), st.booleans())
def test_rows_and_columns_are_those_that_numpy_takes(seed, n_rows, width, all_rows, in_order):
    rng = np.random.default_rng(seed)
    dense = rng.poisson(rng.uniform(0, 2), (n_rows, width)).astype(np.float32)
    rows = None if all_rows else rng.integers(n_rows, size=rng.integers(2 * n_rows))
    columns = np.flatnonzero(rng.random(width) < 0.6) if in_order else rng.integers(width, size=width)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "3")
        patch.setattr(taking, "_VALUES_PER_PIECE", 7)
        taken = taking.submatrix(sparse.csr_matrix(dense), rows=rows, columns=columns)
    taken.check_format()
    np.testing.assert_array_equal(taken.toarray(), (dense if all_rows else dense[rows])[:, columns])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_the_whole_matrix_is_a_copy(form):
    given = form(np.eye(3, dtype=np.float32))
    taken = taking.submatrix(given)
    (taken.data if sparse.issparse(taken) else taken)[:] = 7
    assert given.sum() == 3


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_matrix])
def test_work_in_blocks_and_threads_gives_what_numpy_does(form, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr("demarcate.core.expression._VALUES_PER_BLOCK", 50)
    monkeypatch.setattr(row_tools, "_ROWS_PER_RUN", 7)
    dense = np.random.default_rng(0).poisson(1.0, (60, 9)).astype(np.float32)
    means, variances = column_moments(form(dense), np.full(9, 2.0))
    np.testing.assert_allclose(means, dense.clip(max=2).mean(axis=0), rtol=1e-6)
    np.testing.assert_allclose(variances, dense.clip(max=2).var(axis=0, ddof=1), rtol=1e-5)
    np.testing.assert_array_equal(library_sizes(form(dense)), dense.sum(axis=1))
    np.testing.assert_array_equal(row_tools.product(sparse.csr_array(dense), dense.T), dense @ dense.T)
    assert value_kind(form(dense)) == "counts"
    dense[-1, -1] = 30.5
    assert value_kind(form(dense)) == "linear"
    dense[-1, -1] = -1
    assert value_kind(form(dense)) == "scaled"
