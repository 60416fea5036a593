"""Drawing, grouping and stacking the rows of a matrix."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.parallel import in_threads

Features = NDArray[np.float32]
_MOST_FITTED = 20_000
_FEWEST_PER_GROUP = 200
_ROWS_PER_RUN = 4096


def rows_by_group(codes: NDArray[np.integer]) -> list[NDArray[np.intp]]:
    """The rows of each distinct code, both in rising order."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def stable_order(keys: NDArray[np.int64]) -> NDArray[np.intp]:
    """`argsort` of keys from 0 up, with ties in order. NumPy's plain sort is several times as fast."""
    if (int(keys.max(initial=0)) + 1) * len(keys) >= 2**63:
        return np.argsort(keys, kind="stable")
    return np.sort(keys * len(keys) + np.arange(len(keys))) % len(keys)


def sums_by_group(
    values: NDArray[np.floating], labels: NDArray[np.integer], n_groups: int
) -> NDArray[np.floating]:
    members = sparse.csc_array(
        (np.ones(len(labels)), labels, np.arange(len(labels) + 1)), shape=(n_groups, len(labels))
    )
    return members @ values


def by_rows(function: Callable[[slice], NDArray[Any]], n_rows: int) -> NDArray[Any]:
    """What `function` gives for runs of rows, stacked. The runs are shared among the threads."""
    if n_rows <= _ROWS_PER_RUN:
        return function(slice(0, n_rows))
    first = function(slice(0, 1))
    stacked = np.empty((n_rows, *first.shape[1:]), first.dtype)

    def fill(start: int) -> None:
        rows = slice(start, start + _ROWS_PER_RUN)
        stacked[rows] = function(rows)

    list(in_threads(fill, range(0, n_rows, _ROWS_PER_RUN), "Runs of rows"))
    return stacked


def product(graph: sparse.csr_array | sparse.csr_matrix, values: NDArray[Any]) -> NDArray[Any]:
    """`graph @ values`, on all threads."""
    values = np.ascontiguousarray(values, np.result_type(graph.dtype, values.dtype))
    return by_rows(lambda rows: graph[rows] @ values, graph.shape[0])


def rows_to_fit(n_rows: int, rng: np.random.Generator, most: int = _MOST_FITTED) -> NDArray[np.intp]:
    """All rows, or a random `most` of them, in order."""
    return np.arange(n_rows) if n_rows <= most else np.sort(rng.choice(n_rows, most, replace=False))


def draw_by_group(codes: NDArray[np.integer], most: int, seed: int) -> NDArray[np.intp]:
    """About `most` of the rows whose code is not negative, in order. Small groups stay whole."""
    rows = np.flatnonzero(codes >= 0)
    if len(rows) <= most:
        return rows
    chance = np.maximum(most / len(rows), _FEWEST_PER_GROUP / np.maximum(np.bincount(codes[rows]), 1))
    return rows[np.random.default_rng(seed).random(len(rows)) < chance[codes[rows]]]


def numbered_by_size(labels: NDArray[np.integer]) -> NDArray[np.int32]:
    """The same groups, numbered without gaps from 0 for the largest."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable")).astype(np.int32)[labels]


def named_from_one(codes: NDArray[np.integer], n_groups: int | None = None) -> pd.Categorical:
    """The groups 0, 1, … as "1", "2", …. A code of -1 is missing."""
    return pd.Categorical.from_codes(codes, [str(code + 1) for code in range(n_groups or codes.max() + 1)])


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


def unit_rows(rows: NDArray[np.floating]) -> NDArray[Any]:
    lengths: Features = np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
    return np.divide(rows, lengths)
