"""The genes with a spatial pattern. On a small array, most genes that merely vary do so in a spot or two."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.expression import Matrix, column_moments, log_expression
from demarcate.core.rows import rows_by_group, rows_to_fit
from demarcate.core.submatrix import submatrix

_MOST_CENTRES = 10_000
_FEWEST_SPOTS_DETECTED = 10
_BY_CHANCE = 10
_FEWEST_PATTERNED = 40
"""So many genes must exceed what `_BY_CHANCE` genes reach among shuffled spots."""


def patterned_genes(
    values: Matrix, n_genes: int, graph: sparse.csr_array, batches: NDArray[np.integer] | None, seed: int
) -> NDArray[np.intp] | None:
    """The columns, in order, of the `n_genes` with the highest Moran's I within batches.

    None if too few genes have a pattern: choosing by chance patterns would
    itself make the tissue look structured.
    """
    rng = np.random.default_rng(seed)
    centres = rows_to_fit(values.shape[0], rng, _MOST_CENTRES)
    edges = graph[centres].tocoo()
    rows, pairs = np.unique([centres[edges.row], edges.col], return_inverse=True)
    logs = sparse.csr_matrix(log_expression(submatrix(values, rows=rows)))
    codes = np.zeros(len(rows), int) if batches is None else batches[rows]
    measured, shuffled = _autocorrelations(logs, pairs.reshape(2, -1), codes, rng)
    if (measured > np.sort(shuffled)[-_BY_CHANCE:][0]).sum() >= _FEWEST_PATTERNED:
        ranked = np.argsort(-measured, kind="stable")[:n_genes]
        return np.sort(ranked[np.isfinite(measured[ranked])])
    return None


def _autocorrelations(
    logs: sparse.csr_matrix, pairs: NDArray[np.intp], batches: NDArray[np.integer], rng: np.random.Generator
) -> NDArray[np.float64]:
    """(2, genes): for the spots as they lie, and shuffled. Genes that are hardly detected get -inf."""
    n_spots, n_genes = logs.shape
    covariances, variances = np.zeros((2, n_genes)), np.zeros(n_genes)
    for rows in rows_by_group(batches):
        own = logs if len(rows) == n_spots else logs[rows]
        among = np.searchsorted(rows, pairs[:, (batches[pairs] == batches[rows[0]]).all(axis=0)])
        means, spreads = column_moments(own)
        variances += among.shape[1] * spreads
        for total, ends in zip(covariances, (among, rng.permutation(len(rows))[among]), strict=True):
            total += _summed_products(own.indptr, own.indices, own.data, ends, n_genes)
            total -= means * (np.bincount(ends.ravel(), minlength=len(rows)) @ own - among.shape[1] * means)
    usable = (np.bincount(logs.indices, minlength=n_genes) >= _FEWEST_SPOTS_DETECTED) & (variances > 0)
    return np.where(usable, covariances / np.where(usable, variances, 1), -np.inf)


@numba.njit(cache=True)
def _summed_products(
    indptr: NDArray, indices: NDArray, values: NDArray, pairs: NDArray, n_genes: int
) -> NDArray[np.float64]:
    """Each gene's sum over the pairs of rows of a CSR matrix. Pairs come in runs with one first row."""
    sums, first, held = np.zeros(n_genes), np.zeros(n_genes, np.float32), -1
    for row, other in pairs.T:
        if row != held:
            first[:], held = 0, row
            first[indices[indptr[row] : indptr[row + 1]]] = values[indptr[row] : indptr[row + 1]]
        for entry in range(np.uint64(indptr[other]), np.uint64(indptr[other + 1])):
            gene = np.uint32(indices[entry])
            sums[gene] += first[gene] * values[entry]
    return sums
