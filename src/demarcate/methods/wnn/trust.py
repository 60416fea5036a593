"""How far each modality deserves weight at all.

Seurat rewards a modality for predicting itself. Noise, hashtags and panels of two or three antibodies all do
that well, so here a modality must also agree with the one that has the most structure: the lead.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from demarcate.core.neighbours import nearest_neighbours
from demarcate.core.rows import by_rows, product
from demarcate.methods.wnn.graph import Floats, Space

FULL_AGREEMENT = 0.7
_MOST_CELLS = 4000
_STEEPNESS = 4
_FAVOUR_FOR_FIRST = 1.25


@dataclass(frozen=True)
class Trust:
    lead: int
    structure: Floats
    """For each modality, the share of variance in half of its dimensions that the other half predicts."""
    agreement: Floats
    """The variance that a modality and the lead explain in each other, over the lead's structure."""

    @property
    def factors(self) -> Floats:
        """What the weights are multiplied by."""
        return np.clip(self.agreement / FULL_AGREEMENT, 1e-3, 1) ** _STEEPNESS


def assess(spaces: Sequence[Space], measured: NDArray[np.intp], k: int, seed: int) -> Trust:
    """Judge the modalities on the cells `measured` in all of them."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(measured)[:_MOST_CELLS]
    structure = np.array([_structure(space.points[rows], k, rng) for space in spaces])
    richness = structure * [space.points.shape[1] for space in spaces]
    richness[0] *= _FAVOUR_FOR_FIRST
    lead = int(richness.argmax())

    def explained(target: Space, source: Space) -> float:
        return _explained(target.points[rows], target.points[source.candidates[rows, : k - 1]])

    shared = np.array([max(explained(spaces[lead], s), explained(s, spaces[lead])) for s in spaces])
    agreement = np.clip(shared / max(structure[lead], 0.05), 0, 1)
    agreement[lead] = 1
    return Trust(lead, structure, agreement)


def local_factors(space: Space, lead: Space, structure: float, k: int) -> Floats:
    """From 0 to 1 for each cell: how much the cells that `space` calls alike there are alike in the lead.

    A panel of T-cell antibodies puts B cells and monocytes in one heap, of which it thus says nothing.
    """
    points, by_lead, by_space = lead.packed, lead.averaging(k), space.averaging(k)

    def error(predicted: NDArray[np.floating]) -> Floats:
        predicted = np.broadcast_to(predicted, points.shape)
        squares = by_rows(lambda rows: ((points[rows] - predicted[rows]) ** 2).sum(axis=1), len(points))
        return by_space @ (by_space @ squares)

    chance = error(points.mean(axis=0)) * (1 + 1 / k)
    # A cell's own neighbours were chosen to share its noise. Theirs were not.
    attainable = chance - error(product(by_lead, product(by_lead, points)))
    agreement = (chance - error(product(by_space, points))) / np.maximum(attainable, 1e-9)
    # A modality that bears itself out may well be right where the lead sees a batch or dying cells.
    enough = np.interp(structure, [0.6, 0.8], [0.5, 0.2])
    return np.clip(agreement / enough, 1e-3, 1) ** _STEEPNESS


def _structure(points: Floats, k: int, rng: np.random.Generator) -> float:
    n_cells, width = points.shape
    if width < 2 or n_cells < 3:
        return 0.0
    # Principal components are uncorrelated by construction; random directions share whatever is real.
    turned = points @ np.linalg.qr(rng.normal(size=(width, width)))[0]
    first, second = turned[:, : width // 2], turned[:, width // 2 :]
    halves = ((first, second), (second, first))
    return float(np.mean([_explained(y, y[nearest_neighbours(x, k - 1)[0]]) for x, y in halves]))


def _explained(values: Floats, neighbours: Floats) -> float:
    """R² of predicting `values` (cells, dimensions) by the mean of `neighbours` (cells, k, dimensions)."""
    # The mean of k unrelated cells errs by 1 + 1/k of the variance, which is thus no skill at all.
    chance = ((values - values.mean(axis=0)) ** 2).sum() * (1 + 1 / neighbours.shape[1])
    error = ((values - neighbours.mean(axis=1)) ** 2).sum()
    return max(0.0, 1 - error / chance) if chance > 1e-12 else 0.0
