"""Results of slices that were fitted apart, held in one matrix."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Features = NDArray[np.float32]


def padded(groups: Sequence[NDArray[np.intp]], blocks: Sequence[Features]) -> Features:
    """Each group's block in that group's rows. Narrower blocks end in NaN."""
    shape = (sum(map(len, groups)), max(block.shape[1] for block in blocks))
    matrix = np.full(shape, np.nan, np.float32)
    for rows, block in zip(groups, blocks, strict=True):
        matrix[rows, : block.shape[1]] = block
    return matrix


def block_of(matrix: Features, rows: NDArray[np.intp]) -> Features:
    """Undo `padded` for one group."""
    return matrix[rows, : np.count_nonzero(~np.isnan(matrix[rows[0]]))]
