"""Spatially variable genes: Moran's I within slices."""

from collections.abc import Iterable

import numba
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.expression import Matrix

FEWEST_CELLS = 10
"""A gene that is detected in fewer is not tested, and a smaller slice is left out."""


def morans_table(slices: Iterable[tuple[Matrix, sparse.csr_matrix]], genes: pd.Index) -> pd.DataFrame:
    """gene, morans_i, z, p, p_adjusted and detected (the share of cells), by falling I.

    Each slice is its log expression and its `knn_graph`. Values are centred within each slice, so neither a
    difference between slices nor a gene that one lacks counts as a pattern. The null shuffles the cells of
    each slice. Its skew is allowed for, as it is large for rare genes.
    """
    from scipy import stats

    totals, n_cells = np.zeros((6, len(genes))), 0
    for values, graph in slices:
        if graph.shape[0] >= FEWEST_CELLS:
            totals += _slice_sums(sparse.csr_matrix(values), graph.astype(float) / graph.indptr[1])
            n_cells += graph.shape[0]
    tested = (totals[-1] >= FEWEST_CELLS) & (totals[3] > 0)
    products, squares, mean, variance, third, detected = totals[:, tested]
    z = (products - mean) / np.sqrt(variance)
    p = stats.pearson3.sf(z, np.maximum(third / variance**1.5, 0))
    columns = {"morans_i": products / squares, "z": z, "p": p, "p_adjusted": stats.false_discovery_control(p)}
    table = pd.DataFrame({"gene": genes[tested], **columns, "detected": detected / max(n_cells, 1)})
    return table.sort_values("morans_i", ascending=False, kind="stable", ignore_index=True)


def _slice_sums(values: sparse.csr_matrix, weights: sparse.csr_matrix) -> NDArray[np.float64]:
    """zᵀWz, zᵀz, the mean, variance (Cliff and Ord) and third cumulant of zᵀWz, and the cells detected."""
    values.sum_duplicates()
    n = values.shape[0]
    incoming = np.asarray(weights.sum(axis=0)).ravel()
    sums = _gene_sums(
        values.indptr, values.indices, values.data, values.shape[1], weights.indices.reshape(n, -1), incoming
    )
    detected, (mean, raw2, raw3, raw4, lagged, received) = sums[0], sums[1:] / n
    products = n * (lagged - mean * received)
    m2, m3 = raw2 - mean**2, raw3 - 3 * mean * raw2 + 2 * mean**3
    m4 = raw4 - 4 * mean * raw3 + 6 * mean**2 * raw2 - 3 * mean**4
    both = (weights + weights.T).tocsr()
    s1, s2 = np.square(both.data).sum() / 2, np.square(1 + incoming).sum()
    square = (
        n * ((n**2 - 3 * n + 3.0) * s1 - n * s2 + 3 * n**2) * m2**2
        - ((n**2 - n) * s1 - 2 * n * s2 + 6 * n**2) * m4
    )
    variance = square / ((n - 1.0) * (n - 2) * (n - 3)) - (n * m2 / (n - 1)) ** 2
    third = (both.data**3).sum() / 2 * m3**2 + (both @ both).multiply(both).sum() * m2**3
    varies = m2 > 1e-10 * raw2
    return varies * np.array([products, n * m2, -n * m2 / (n - 1), variance, third, detected])


@numba.njit(cache=True, nogil=True)
def _gene_sums(
    indptr: NDArray, genes: NDArray, values: NDArray, n_genes: int, neighbours: NDArray, incoming: NDArray
) -> NDArray[np.float64]:
    """Σ x⁰ to Σ x⁴, Σ x · (its neighbours' mean) and Σ x · incoming weight, over the stored values."""
    sums, around = np.zeros((n_genes, 7)), np.zeros(n_genes)
    for cell, others in enumerate(neighbours):
        own = range(indptr[cell], indptr[cell + 1])
        for entry in own:
            around[genes[entry]] = 0
        for other in others:
            for entry in range(indptr[other], indptr[other + 1]):
                around[genes[entry]] += values[entry]
        for entry in own:
            gene, value = genes[entry], np.float64(values[entry])
            power = 1.0 * (value != 0)
            for order in range(5):
                sums[gene, order] += power
                power *= value
            sums[gene, 5] += value * around[gene] / len(others)
            sums[gene, 6] += value * incoming[cell]
    return sums.T
