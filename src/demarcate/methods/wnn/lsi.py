"""Latent semantic indexing of ATAC counts, as Signac does it."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.expression import library_sizes, value_kind
from demarcate.core.parallel import in_threads
from demarcate.core.rows import rows_to_fit
from demarcate.errors import InputError
from demarcate.methods.wnn.normalise import tf_idf

_MOST_ROWS_FITTED = 50_000
_FOLLOWS_DEPTH = 0.75
_WIDTH = 32
"""Vectors multiplied at once. They take about five times as long as a single one."""
_ROUNDS = 11
_PIECES = 8


def latent_semantic_index(counts: sparse.csr_matrix, n_components: int, seed: int) -> NDArray[np.float32]:
    """Standardised singular vectors of TF-IDF, without the first and any other that follows depth.

    Values that are not whole numbers are taken to be weighted already.
    """
    if counts.shape[1] < 3 or counts.data.min() < 0:
        raise InputError("ATAC needs counts of three or more peaks. For ready features, set `features`.")
    rng = np.random.default_rng(seed)
    weighted = tf_idf(counts) if value_kind(counts) == "counts" else counts
    rows = rows_to_fit(counts.shape[0], rng, _MOST_ROWS_FITTED)
    fitted = weighted if len(rows) == counts.shape[0] else weighted[rows]
    scores = left_singular_vectors(fitted.tocsc(), min(n_components, min(fitted.shape) - 1), rng)[:, 1:]
    if fitted is not weighted:
        scores = weighted @ (fitted.T @ scores.astype(np.float32))
    scores = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-12)
    depth = np.log(library_sizes(counts))
    follows = np.abs((depth - depth.mean()) @ scores) / len(depth) > _FOLLOWS_DEPTH * depth.std() + 1e-9
    return (scores if follows.all() else scores[:, ~follows]).astype(np.float32)


def left_singular_vectors(matrix: sparse.csc_matrix, n: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """The leading `n`, by block Lanczos on A Aᵀ. ARPACK reads the matrix hundreds of times for them."""
    n_rows, pieces = matrix.shape[0], np.array_split(np.arange(matrix.shape[1]), _PIECES)

    def multiplied(block: NDArray[np.float64]) -> NDArray[np.float64]:
        arrays = matrix.indptr, matrix.indices, matrix.data, np.ascontiguousarray(block, np.float32)
        parts = in_threads(lambda columns: _gram_product(*arrays, columns), pieces, "LSI")
        return sum(parts, np.zeros(block.shape))

    size = min(n_rows, _WIDTH * (_ROUNDS + n // 10))
    basis, projected = np.zeros((n_rows, size), order="F"), np.zeros((size, size))
    block = rng.standard_normal((n_rows, _WIDTH))
    for start in range(0, size, _WIDTH):
        earlier, stop = basis[:, :start], min(start + _WIDTH, size)
        # Once a matrix of low rank has no new direction to give, the noise supplies them.
        block += 1e-10 * (np.abs(block).max() or 1) * rng.standard_normal(block.shape)
        # The second pass removes what rounding left of the first.
        for _ in range(2):
            block = np.linalg.qr(block - earlier @ (earlier.T @ block))[0][:, : stop - start]
        basis[:, start:stop], block = block, multiplied(block)
        projected[start:stop, :stop] = block.T @ basis[:, :stop]
    return basis @ np.linalg.eigh(projected)[1][:, : -n - 1 : -1]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _gram_product(
    indptr: NDArray, indices: NDArray, values: NDArray, vectors: NDArray, columns: NDArray
) -> NDArray[np.float32]:
    """A Aᵀ `vectors`, over some `columns` of A."""
    width = np.uint64(vectors.shape[1])
    product, loadings = np.zeros_like(vectors), np.empty(width, np.float32)
    for column in columns:
        entries = range(np.uint64(indptr[column]), np.uint64(indptr[column + 1]))
        loadings[:] = 0
        for entry in entries:
            row, value = np.uint32(indices[entry]), values[entry]
            for place in range(width):
                loadings[place] += value * vectors[row, place]
        for entry in entries:
            row, value = np.uint32(indices[entry]), values[entry]
            for place in range(width):
                product[row, place] += value * loadings[place]
    return product
