"""From a cells × genes matrix to log expression of the variable genes. Nothing is made dense."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.logarithms import log_base
from demarcate.core.parallel import in_threads
from demarcate.core.submatrix import submatrix
from demarcate.errors import InputError

Matrix = Any
"""A NumPy array or a SciPy sparse matrix, with a row for each cell."""
ValueKind = Literal["counts", "linear", "log", "scaled"]

_VALUES_PER_BLOCK = 1 << 22
_VALUES_IN_CACHE = 1 << 18
_LARGEST_LOG = 20
"""log2 of a million: anything larger is not a logarithm of expression."""
_FEWEST_MEANS_FOR_LOESS = 50


def row_blocks(matrix: Matrix, *, dense: bool = False) -> Iterator[slice]:
    """Runs of rows that hold a few million values, or would once made `dense`."""
    n_rows, width = matrix.shape
    if hasattr(matrix, "nnz") and not dense:
        width = matrix.nnz // max(n_rows, 1)
    step = max(1, _VALUES_PER_BLOCK // max(width, 1))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def by_blocks(function: Callable[[Matrix], Matrix], matrix: Matrix) -> Matrix:
    """Apply `function` to each of the `row_blocks`, and stack what it gives."""
    blocks = list(row_blocks(matrix)) or [slice(0, 0)]
    parts = list(in_threads(lambda rows: function(matrix[rows]), blocks, "Blocks of rows"))
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.concatenate(parts)


def value_kind(matrix: Matrix) -> ValueKind:
    """Tell counts from other amounts (intensities, CPM), from their logarithms and from centred values."""
    if hasattr(matrix, "nnz") and not sparse.issparse(matrix):
        # Packed counts are judged by a block's worth of rows from all over.
        matrix = matrix[:: 1 + matrix.nnz // _VALUES_PER_BLOCK]
    values = matrix.data if sparse.issparse(matrix) else np.asarray(matrix).ravel(order="K")
    pieces = np.split(values, range(_VALUES_PER_BLOCK, values.size, _VALUES_PER_BLOCK))
    spans = np.array(list(in_threads(_span, pieces, "Judging values")), float)
    lowest, highest = spans[:, 0].min(), spans[:, 1].max()
    if not (np.isfinite(lowest) and np.isfinite(highest)):
        raise InputError("The expression matrix holds missing or infinite values. Remove or fill them.")
    if lowest < 0:
        return "scaled"
    if spans[:, 2].all():
        return "counts"
    return "log" if highest <= _LARGEST_LOG and log_base(matrix) else "linear"


def _span(values: NDArray) -> tuple[float, float, bool]:
    """The lowest and the highest value, with 0 among them, and whether all are whole numbers."""
    pieces = np.split(values, range(_VALUES_IN_CACHE, values.size, _VALUES_IN_CACHE))
    are_whole = values.dtype.kind != "f" or all((piece == np.rint(piece)).all() for piece in pieces)
    return values.min(initial=0), values.max(initial=0), are_whole


def amounts(matrix: Matrix) -> Matrix:
    """Values whose shares within a cell are those of its counts: the matrix, with any logarithm undone."""
    kind = value_kind(matrix)
    if kind == "scaled":
        raise InputError(
            "The values are centred, so they tell nothing of a cell's counts. Name the counts with `layer`, "
            "or remove the filters on counts."
        )
    if kind != "log":
        return matrix
    natural = matrix * np.float32(np.log(log_base(matrix) or np.e))
    return natural.expm1() if sparse.issparse(natural) else np.expm1(natural)


def library_sizes(matrix: Matrix) -> NDArray[np.float64]:
    if not sparse.issparse(matrix):
        return np.asarray(matrix.sum(axis=1, dtype=np.float64)).ravel()
    matrix = matrix.tocsr()
    bounds = [matrix.indptr[rows.start : rows.stop + 1] for rows in row_blocks(matrix)]
    return np.concatenate([[], *in_threads(lambda some: _row_sums(some, matrix.data), bounds, "Summing")])


@numba.njit(cache=True, nogil=True)
def _row_sums(indptr: NDArray, values: NDArray) -> NDArray[np.float64]:
    """SciPy would first copy all values to float64."""
    sums = np.zeros(len(indptr) - 1)
    for row in range(len(sums)):
        total = 0.0
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            total += values[entry]
        sums[row] = total
    return sums


def sum_by_group(matrix: Matrix, codes: NDArray[np.integer], n_groups: int) -> NDArray[np.float64]:
    """The sum of each group's rows: (groups, columns). Rows with a negative code are left out."""
    sums = np.zeros((n_groups, matrix.shape[1]))
    for rows in [slice(None)] if sparse.issparse(matrix) else row_blocks(matrix):
        block = sparse.csr_matrix(matrix[rows] if rows.stop else matrix)
        _add_rows(block.indptr, block.indices, block.data, codes[rows].astype(np.intp), sums)
    return sums


@numba.njit(cache=True)
def _add_rows(indptr: NDArray, columns: NDArray, values: NDArray, codes: NDArray, sums: NDArray) -> None:
    for row, code in enumerate(codes):
        if code >= 0:
            for entry in range(indptr[row], indptr[row + 1]):
                sums[code, columns[entry]] += values[entry]


def log_normalise(
    counts: Matrix, *, total: float | None = None, genes: NDArray[np.integer] | None = None
) -> sparse.csr_matrix:
    """Scale each cell to `total`, by default the median of the cells that have counts, and take log1p.

    Only the columns `genes` are returned, but all count towards a cell's size. Empty cells stay zero.
    """
    sizes = library_sizes(counts)
    if total is None:
        total = float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0
    result = sparse.csr_matrix(submatrix(counts, columns=genes), dtype=np.float32)
    result.sum_duplicates()
    factors = (total / np.where(sizes > 0, sizes, 1)).astype(np.float32)

    def normalise(rows: slice) -> None:
        bounds = result.indptr[rows.start : rows.stop + 1]
        values = result.data[bounds[0] : bounds[-1]]
        np.log1p(values * np.repeat(factors[rows], np.diff(bounds)), out=values)

    list(in_threads(normalise, list(row_blocks(result)), "Normalising"))
    return result


def log_expression(
    matrix: Matrix,
    *,
    total: float | None = None,
    genes: NDArray[np.integer] | None = None,
    kind: ValueKind | None = None,
) -> Matrix:
    """`log_normalise`, unless the values are logarithms or centred already: those pass unchanged.

    A block of a larger matrix is given the `kind` of the whole.
    """
    if (kind or value_kind(matrix)) in ("counts", "linear"):
        return log_normalise(matrix, total=total, genes=genes)
    return (matrix if genes is None else matrix[:, genes]).astype(np.float32)


def column_moments(
    matrix: Matrix, ceilings: NDArray[np.floating] | None = None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each column's mean and sample variance, after lowering values to their column's ceiling."""
    n_rows, width = matrix.shape
    highest = np.full(width, np.inf) if ceilings is None else ceilings.astype(np.float64)
    if sparse.issparse(matrix):
        matrix = matrix.tocsr()
        matrix.sum_duplicates()

    def summed(rows: slice) -> NDArray[np.float64]:
        if not sparse.issparse(matrix):
            precision = np.promote_types(matrix.dtype, np.float32)
            return _dense_column_sums(np.ascontiguousarray(matrix[rows], precision), highest)
        stored = slice(matrix.indptr[rows.start], matrix.indptr[rows.stop])
        return _sparse_column_sums(matrix.indices[stored], matrix.data[stored], highest).T

    sums, squares = sum(in_threads(summed, list(row_blocks(matrix)), "Moments"), np.zeros((2, width)))
    means = sums / max(n_rows, 1)
    spread = squares - sums * means
    # What is left of a constant column is rounding error.
    spread[spread <= 1e-12 * squares] = 0
    return means, spread / max(n_rows - 1, 1)


@numba.njit(cache=True, nogil=True)
def _sparse_column_sums(columns: NDArray, values: NDArray, ceilings: NDArray) -> NDArray[np.float64]:
    """(columns, 2): the sums of the values and of their squares."""
    sums = np.zeros((len(ceilings), 2))
    for entry in range(len(columns)):
        column = np.uint32(columns[entry])
        value = min(np.float64(values[entry]), ceilings[column])
        sums[column, 0] += value
        sums[column, 1] += value * value
    return sums


@numba.njit(cache=True, nogil=True)
def _dense_column_sums(block: NDArray, ceilings: NDArray) -> NDArray[np.float64]:
    """(2, columns)."""
    sums = np.zeros((2, len(ceilings)))
    for row in range(len(block)):
        for column in range(len(ceilings)):
            value = np.float64(block[row, column])
            value = ceilings[column] if value > ceilings[column] else value
            sums[0, column] += value
            sums[1, column] += value * value
    return sums


def capped(block: Matrix, ceilings: NDArray[np.floating] | None) -> Matrix:
    """A dense or CSR matrix with no stored value above its column's ceiling."""
    if ceilings is None:
        return block
    ceilings = ceilings.astype(block.dtype)
    if not sparse.issparse(block):
        return np.minimum(block, ceilings)
    values = np.minimum(block.data, ceilings[block.indices])
    return sparse.csr_matrix((values, block.indices, block.indptr), shape=block.shape)


def standardised_variances(counts: Matrix) -> NDArray[np.float64]:
    """Seurat's vst (Stuart et al. 2019): each gene's variance over that expected from its mean."""
    n_cells = counts.shape[0]
    means, variances = column_moments(counts)
    varies = variances > 0
    expected = np.ones_like(means)
    if varies.any():
        expected[varies] = 10 ** _trend(np.log10(means[varies]), np.log10(variances[varies]))
    capped_means, capped_variances = column_moments(counts, means + np.sqrt(expected * n_cells))
    about_mean = capped_variances + (capped_means - means) ** 2 * n_cells / max(n_cells - 1, 1)
    return np.where(varies, about_mean / expected, 0)


def _trend(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    from skmisc.loess import loess

    distinct, tied = np.unique(x, return_counts=True)
    span = 0.3
    if len(distinct) < _FEWEST_MEANS_FOR_LOESS:
        return np.polynomial.Polynomial.fit(x, y, 1)(x) if len(distinct) > 1 else np.full_like(y, y.mean())
    # A window that holds under three distinct means is singular, which can end the process.
    span = min(1.0, max(span, 1.1 * np.sort(tied)[-4:].sum() / len(x)))
    model = loess(x, y, span=span, degree=2, trace_hat="approximate")
    model.fit()
    return np.array(model.outputs.fitted_values)


def variable_genes(
    matrix: Matrix, n_genes: int, *, batches: NDArray[np.integer] | None = None
) -> NDArray[np.intp]:
    """The columns, in order, of up to `n_genes` most variable genes. Constant genes are never chosen.

    Counts are ranked by vst and logarithms by variance. With `batches`, the scores are averaged over
    batches, so that a gene does not win for differing between them.
    """
    matrix = matrix.tocsr() if sparse.issparse(matrix) else matrix
    varying = np.flatnonzero(column_moments(matrix)[1])
    if len(varying) <= n_genes:
        return varying
    is_amount = value_kind(matrix) in ("counts", "linear")
    parts = [matrix] if batches is None else (matrix[batches == batch] for batch in np.unique(batches))
    scores = np.zeros(matrix.shape[1])
    for part in parts:
        scores += part.shape[0] * (standardised_variances(part) if is_amount else column_moments(part)[1])
    return np.sort(varying[np.argsort(-scores[varying], kind="stable")[:n_genes]])
