"""Anchors between a query and a reference (Stuart et al. 2019), and what each query cell takes from them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.neighbours import nearest_neighbours
from demarcate.methods.wnn.graph import Floats, neighbour_matrix

_MUTUAL = 5
_SCORING = 30
_NEAR = 20
_USUAL_REMOTENESS = 1.3
_NOVELTY_SCALE = 0.4


@dataclass(frozen=True)
class Anchors:
    query_rows: NDArray[np.int32]
    reference_rows: NDArray[np.int32]
    scores: Floats
    remoteness: Floats
    """For every query cell, its mean distance to its nearest reference cells."""


def find_anchors(reference: Floats, query: Floats, seed: int) -> Anchors:
    """Mutual nearest pairs, scored from 0 to 1 by the neighbours that they share in both sets."""
    query_in_reference, distances = nearest_neighbours(reference, _SCORING, query=query, seed=seed)
    reference_in_query, _ = nearest_neighbours(query, _SCORING, query=reference, seed=seed)
    forward = neighbour_matrix(query_in_reference[:, :_MUTUAL], n_columns=len(reference))
    backward = neighbour_matrix(reference_in_query[:, :_MUTUAL], n_columns=len(query))
    query_rows, reference_rows = forward.multiply(backward.T).nonzero()

    def overlap(points: Floats, rows: NDArray[np.int32], partners_neighbours: NDArray[np.int32]) -> Floats:
        distinct, place = np.unique(rows, return_inverse=True)
        own, _ = nearest_neighbours(points, _SCORING, query=points[distinct], seed=seed)
        both = np.sort(np.hstack([own[place], partners_neighbours]), axis=1)
        return (both[:, 1:] == both[:, :-1]).sum(axis=1)

    shared = overlap(reference, reference_rows, query_in_reference[query_rows])
    shared += overlap(query, query_rows, reference_in_query[reference_rows])
    low, high = np.quantile(shared, [0.01, 0.9])
    scores = np.clip((shared - low) / (high - low), 0, 1) if high > low else np.ones(len(shared))
    return Anchors(query_rows, reference_rows, scores, distances[:, :_NEAR].mean(axis=1))


def anchor_weights(anchors: Anchors, query: Floats, k: int, seed: int) -> sparse.csr_matrix:
    """Query cells by anchors, with rows that add up to 1."""
    # Where anchors are few, k of them would span several cell types.
    k = min(k, max(_MUTUAL, len(anchors.scores) // 10))
    near, distances = nearest_neighbours(query[anchors.query_rows], k, query=query, seed=seed)
    closeness = 1 - distances / np.maximum(distances[:, -1:], 1e-12)
    weights = 1e-9 - np.expm1(-closeness * anchors.scores.astype(np.float32)[near] / 4)
    matrix = neighbour_matrix(near, np.float32(0), n_columns=len(anchors.scores))
    matrix.data = (weights / weights.sum(axis=1, keepdims=True)).ravel()
    return matrix


def familiarity(anchors: Anchors, query: Floats, n_reference: int, seed: int) -> Floats:
    """From 1 down to 0 for cells that lie far nearer to each other than to the reference.

    A cell type that the reference lacks still gets votes, often unanimous ones, from the type most like it.
    """
    if len(query) <= _NEAR:
        return np.ones(len(query))
    # Distances compare only between sets of equal density.
    pool = np.random.default_rng(seed).permutation(len(query))[:n_reference]
    near, distances = nearest_neighbours(query[pool], _NEAR + 1, query=query, seed=seed, recall=0.9)
    rank = max(1, round(_NEAR * len(pool) / n_reference))
    own = distances[:, 1 : rank + 1].mean(axis=1)
    ratios = anchors.remoteness[pool][near].mean(axis=1) / np.maximum(own[pool][near].mean(axis=1), 1e-6)
    # A batch effect moves all cells away alike, and that is no sign of novelty.
    usual = np.clip(np.median(ratios), 1, _USUAL_REMOTENESS)
    return np.exp(-((np.maximum(ratios - usual, 0) / _NOVELTY_SCALE) ** 2))
