"""Principal components of sparse or dense data, which is centred and scaled only implicitly."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from demarcate.core.expression import Matrix, capped, column_moments, row_blocks
from demarcate.core.parallel import in_threads
from demarcate.core.rows import rows_to_fit
from demarcate.errors import InputError

MOST_ROWS_FITTED = 200_000
_WIDEST_COVARIANCE = 5000
_WIDEST_IN_DOUBLE_PRECISION = 700
_COLUMNS_PER_BAND = 128
_DENSITY_WHERE_BLAS_WINS = 0.12


@dataclass(frozen=True)
class Pca:
    """All that is needed to project further rows."""

    loadings: NDArray[np.float32]
    """(columns, components)"""
    variances: NDArray[np.float64]
    """Of each component."""
    means: NDArray[np.float64]
    deviations: NDArray[np.float64]
    """What each column is divided by: 1 for a constant column, and without scaling."""
    clip: float | None = None

    def of_columns(self, kept: NDArray[np.bool_]) -> Self:
        """For a matrix that lacks the other columns, which thus count as average."""
        return replace(
            self, loadings=self.loadings[kept], means=self.means[kept], deviations=self.deviations[kept]
        )

    def project(self, matrix: Matrix) -> NDArray[np.float32]:
        """The scores of each row: (rows, components)."""
        matrix = matrix.tocsr() if sparse.issparse(matrix) else matrix
        ceilings = None if self.clip is None else self.means + self.clip * self.deviations
        weights = np.ascontiguousarray(self.loadings / self.deviations[:, None], dtype=np.float32)
        scores = np.empty((matrix.shape[0], weights.shape[1]), np.float32)

        def project(rows: slice) -> None:
            block = capped(matrix[rows].astype(np.float32, copy=False), ceilings)
            if sparse.issparse(block):
                scores[rows] = block @ weights - self.means @ weights
            else:
                scores[rows] = (block - self.means.astype(np.float32)) @ weights

        list(in_threads(project, list(row_blocks(matrix)), "Projecting"))
        return scores


def fit_pca(
    matrix: Matrix,
    n_components: int,
    *,
    scale: bool = True,
    clip: float | None = None,
    importance: NDArray[np.float64] | None = None,
    seed: int = 0,
) -> Pca:
    """Fit up to `n_components`: fewer if the data has fewer. Call `project` for the scores.

    `scale` gives columns unit variance. `clip` caps the scaled values from above, as Seurat's ScaleData
    does at 10. Each column is then multiplied by its `importance`. The result is exact up to
    `MOST_ROWS_FITTED` rows; of more, that many are drawn.
    """
    rng = np.random.default_rng(seed)
    matrix = matrix.tocsr() if sparse.issparse(matrix) else np.asarray(matrix)
    if matrix.shape[0] > MOST_ROWS_FITTED:
        matrix = matrix[rows_to_fit(matrix.shape[0], rng, MOST_ROWS_FITTED)]
    n_rows, width = matrix.shape
    means, variances = column_moments(matrix)
    if not variances.any():
        raise InputError(f"All {n_rows:,} cells or spots have the same values. Give data that varies.")
    deviations = np.sqrt(np.where(variances > 0, variances, 1)) if scale else np.ones(width)
    matrix = capped(
        matrix.astype(np.float32, copy=False), None if clip is None else means + clip * deviations
    )
    importance = np.ones(width) if importance is None else importance
    weights = importance * (variances > 0) / deviations / np.sqrt(n_rows - 1)
    wanted = min(n_components, n_rows - 1, np.count_nonzero(variances))
    start = rng.standard_normal(width).astype(np.float32)
    if width > _WIDEST_COVARIANCE and wanted < width:
        values, vectors = eigsh(_covariance_operator(matrix, means, weights), wanted, v0=start, tol=1e-7)
    else:
        covariance = scatter_matrix(matrix, means)
        covariance *= weights
        covariance *= weights[:, None]
        if width > max(_WIDEST_IN_DOUBLE_PRECISION, 8 * wanted):
            covariance = covariance.astype(np.float32)
        if width <= max(_WIDEST_IN_DOUBLE_PRECISION, 25 * wanted):
            values, vectors = linalg.eigh(covariance, subset_by_index=(width - wanted, width - 1))
        else:
            values, vectors = eigsh(covariance, wanted, v0=start)
    order = np.argsort(-values)[: np.count_nonzero(values > 1e-6 * values.max())]
    vectors = vectors[:, order] * importance[:, None]
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(order))])
    return Pca(vectors.astype(np.float32), values[order].astype(np.float64), means, deviations, clip)


def scatter_matrix(matrix: Matrix, means: NDArray[np.float64]) -> NDArray[np.float64]:
    """(X − means)ᵀ (X − means)"""
    n_rows, width = matrix.shape
    if sparse.issparse(matrix) and matrix.nnz < _DENSITY_WHERE_BLAS_WINS * n_rows * width:
        half = np.zeros((width, width))
        add = partial(_add_pair_products, matrix.indptr, matrix.indices, matrix.data, half)
        list(in_threads(add, range(0, width, _COLUMNS_PER_BAND), "Covariances"))
        half -= np.outer(np.bincount(matrix.indices, matrix.data, width) - n_rows * means / 2, means)
        return half + half.T
    scatter = np.zeros((width, width))
    for rows in row_blocks(matrix, dense=True):
        block = (matrix[rows].toarray() if sparse.issparse(matrix) else matrix[rows]) - means.astype(
            np.float32
        )
        scatter += block.T @ block
    return scatter


@numba.njit(cache=True, nogil=True)
def _add_pair_products(indptr: NDArray, indices: NDArray, values: NDArray, half: NDArray, start: int) -> None:
    """Fill a band, small enough for the cache, of a matrix that gives XᵀX when added to its transpose."""
    for row in range(len(indptr) - 1):
        for first in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            if start <= indices[first] < start + _COLUMNS_PER_BAND:
                target, value = half[indices[first]], np.float64(values[first])
                target[indices[first]] += value * value / 2
                for second in range(np.uint64(first + 1), np.uint64(indptr[row + 1])):
                    target[np.uint32(indices[second])] += value * values[second]


def _covariance_operator(
    matrix: Matrix, means: NDArray[np.float64], weights: NDArray[np.float64]
) -> LinearOperator:
    matrix = matrix.astype(np.float64)

    def multiply(vector: NDArray[np.float64]) -> NDArray[np.float64]:
        weighted = vector.ravel() * weights
        scores = matrix @ weighted - means @ weighted
        return (matrix.T @ scores - means * scores.sum()) * weights

    return LinearOperator((len(means), len(means)), multiply, dtype=np.float64)
