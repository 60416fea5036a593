"""Batch correction of an embedding, after Harmony (Korsunsky et al. 2019)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from demarcate.core.rows import rows_by_group, unit_rows

Floats = NDArray[np.float32]

_MOST_CELLS_FITTED = 30_000
_FEWEST_FITTED_PER_BATCH = 300
_ROWS_PER_BLOCK = 16_384
_SOFTNESS = 0.1
_RIDGE = 0.2
"""The penalty on a batch's offset in a cluster, as a share of the cells expected there."""
_SWEEPS = 4
_PARTS_PER_SWEEP = 10


@dataclass(frozen=True)
class _Round:
    centres: Floats
    """(clusters, dimensions), of unit length."""
    preference: Floats
    """(batches, clusters): above 1 where a cluster is short of a batch."""
    offsets: Floats
    """(batches, clusters, dimensions)"""


def harmonise(
    embedding: NDArray[np.floating],
    batches: NDArray[np.integer],
    *,
    seed: int = 0,
    diversity: float = 2.0,
    rounds: int = 6,
) -> Floats:
    """Remove each batch's offset within soft clusters that are drawn to hold all batches.

    `batches` has a code for each row, and `diversity` is Harmony's theta. The offsets are learned on at
    most some tens of thousands of cells and applied to all, so time is linear and memory small.
    """
    embedding = np.asarray(embedding, dtype=np.float32)
    groups = rows_by_group(batches)
    if len(groups) < 2:
        return embedding
    rng = np.random.default_rng(seed)
    share = _MOST_CELLS_FITTED / len(embedding)
    drawn = [
        rng.permutation(rows)[: max(_FEWEST_FITTED_PER_BATCH, round(share * len(rows)))] for rows in groups
    ]
    codes = np.repeat(np.arange(len(groups)), [len(rows) for rows in drawn])
    learned = _learn(embedding[np.concatenate(drawn)], codes, diversity, rounds, rng)
    corrected = np.empty_like(embedding)
    for batch, rows in enumerate(groups):
        for block in np.array_split(rows, -(-len(rows) // _ROWS_PER_BLOCK)):
            original = current = embedding[block]
            for step in learned:
                current = _corrected(original, current, step, batch)
            corrected[block] = current
    return corrected


def _corrected(original: Floats, current: Floats, step: _Round, batch: int) -> Floats:
    membership = _shares(_affinity(current, step.centres) * step.preference[batch])
    return original - membership @ step.offsets[batch]


def _learn(
    original: Floats, codes: NDArray[np.intp], diversity: float, rounds: int, rng: np.random.Generator
) -> list[_Round]:
    n_cells = len(original)
    groups = rows_by_group(codes)
    indicator = np.eye(len(groups), dtype=np.float32)[codes]
    frequency = indicator.mean(axis=0)[:, None]
    centres = _first_centres(unit_rows(original), int(np.clip(n_cells // 30, 1, 100)), rng)
    current, learned = original.copy(), []
    membership = _shares(_affinity(current, centres))
    for _ in range(rounds):
        for _ in range(_SWEEPS):
            centres = unit_rows(membership.T @ unit_rows(current))
            affinity = _affinity(current, centres)
            observed = indicator.T @ membership
            # Cells move a few at a time: all at once, they would overshoot together.
            for part in np.array_split(rng.permutation(n_cells), _PARTS_PER_SWEEP):
                observed = np.maximum(observed - indicator[part].T @ membership[part], 0)
                expected = frequency * observed.sum(axis=0)
                preference = ((2 * expected + 1) / (observed + expected + 1)) ** diversity
                membership[part] = _shares(affinity[part] * preference[codes[part]])
                observed += indicator[part].T @ membership[part]
        sums = np.stack([membership[rows].T @ original[rows] for rows in groups])
        learned.append(_Round(centres, preference, _ridge_offsets(sums, observed, frequency)))
        for batch, rows in enumerate(groups):
            current[rows] = _corrected(original[rows], current[rows], learned[-1], batch)
    return learned


def _ridge_offsets(sums: Floats, observed: Floats, frequency: Floats) -> Floats:
    """Solve each cluster's regression on batch, whose intercept is free and whose offsets are penalised."""
    sizes = observed[..., None] + 1e-8
    penalty = _RIDGE * frequency[..., None] * sizes.sum(axis=0)
    kept = penalty / (sizes + penalty)
    intercept = (kept * sums).sum(axis=0) / (kept * sizes).sum(axis=0)
    return (sums - sizes * intercept) / (sizes + penalty)


def _first_centres(points: Floats, n_clusters: int, rng: np.random.Generator) -> Floats:
    centres = points[rng.choice(len(points), n_clusters, replace=False)]
    for _ in range(10):
        nearest = np.eye(n_clusters, dtype=np.float32)[(points @ centres.T).argmax(axis=1)]
        centres = unit_rows(nearest.T @ points + centres)
    return centres


def _affinity(points: Floats, centres: Floats) -> Floats:
    return np.exp((unit_rows(points) @ centres.T - 1) * (2 / _SOFTNESS))


def _shares(rows: Floats) -> Floats:
    return rows / rows.sum(axis=1, keepdims=True)
