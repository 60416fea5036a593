"""From each modality's embedding to one graph of weighted neighbours."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demarcate.core.neighbours import nearest_neighbours
from demarcate.core.umap import umap_layout
from demarcate.errors import InputError, concern
from demarcate.methods.wnn import kernels
from demarcate.methods.wnn.graph import (
    Floats,
    Space,
    explore,
    modality_weights,
    unit_length,
    weighted_neighbours,
)
from demarcate.methods.wnn.settings import FEWEST_CELLS, WnnSettings
from demarcate.methods.wnn.trust import Trust, assess, local_factors

THRIFTY_ABOVE = 150_000
_DONORS = 5
_WEIGHT_OF_A_VETO = 0.1


@dataclass(frozen=True)
class Graph:
    indices: NDArray[np.int32]
    """Each cell's weighted neighbours, nearest first, without itself."""
    distances: NDArray[np.float32]
    weights: pd.DataFrame
    """Cells by modalities. Rows add up to 1."""
    alone: dict[str, NDArray[np.int32]]
    """Each cell's neighbours by one modality alone."""
    joint: NDArray[np.float32]
    """The modalities' embeddings side by side, each scaled by its mean weight."""
    trust: pd.DataFrame
    """For each modality its mean weight and, where they were judged, its structure, agreement and trust."""

    def layout(self, seed: int) -> NDArray[np.float32]:
        return umap_layout(self.joint, seed=seed, neighbours=(self.indices, self.distances))


def build_graph(embeddings: Mapping[str, NDArray[np.floating]], settings: WnnSettings, seed: int) -> Graph:
    """A row of NaN in an embedding marks a cell that was not measured in that modality."""
    names = list(embeddings)
    present = np.column_stack([~np.isnan(embedding[:, 0]) for embedding in embeddings.values()])
    complete = np.flatnonzero(present.all(axis=1))
    if len(complete) < FEWEST_CELLS:
        raise InputError(
            f"Only {len(complete)} cells have values in {' and '.join(names)}, and at least {FEWEST_CELLS} "
            "are needed. Give more cells, or choose other `modalities`."
        )
    points = [unit_length(embedding) for embedding in embeddings.values()]
    _fill_gaps(points, present, seed)
    k = min(settings.n_neighbours, len(present) // 2)
    n_candidates = settings.n_candidates if len(points) > 1 else k
    thrifty = len(present) > THRIFTY_ABOVE and settings.weighting == "guarded"
    spaces = [explore(part, k, n_candidates, seed=seed, thrifty=thrifty) for part in points]
    guarded = settings.weighting == "guarded" and len(spaces) > 1
    table = pd.DataFrame({"modality": names})
    if guarded:
        trust = assess(spaces, complete, k, seed)
        spaces, weights = _guard(spaces, trust, complete, k)
        table = table.assign(structure=trust.structure, agreement=trust.agreement, trust=trust.factors)
        for index in np.flatnonzero(trust.factors < 0.5):
            concern(
                f"{names[index]} shares little with {names[trust.lead]} (agreement "
                f"{trust.agreement[index]:.2f} of 1), as noise, hashtags or mismatched barcodes would, and "
                "its weight was lowered. `weighting: seurat` weighs it regardless."
            )
    else:
        weights = modality_weights(spaces, k)
    weights = np.maximum(weights, 1e-300) * present
    weights /= weights.sum(axis=1, keepdims=True)
    indices, distances = weighted_neighbours(spaces, weights, k, geometric=guarded)
    alone = {name: space.candidates[:, :k].copy() for name, space in zip(names, spaces, strict=True)}
    means = weights.mean(axis=0)
    joint = np.hstack(
        [(part * mean**0.5).astype(np.float32) for part, mean in zip(points, means, strict=True)]
    )
    weight_table = pd.DataFrame(weights, columns=names)
    return Graph(indices, distances, weight_table, alone, joint, table.assign(mean_weight=means))


def _guard(
    spaces: list[Space], trust: Trust, complete: NDArray[np.intp], k: int
) -> tuple[list[Space], Floats]:
    """The spaces with kernels no narrower than their noise, and weights that heed the trust."""
    averaging = spaces[trust.lead].averaging(k)
    widened = []
    for index, space in enumerate(spaces):
        # What varies among cells that the lead calls alike is mostly noise.
        noise = 0 if index == trust.lead else space.beyond_nearest(averaging)[complete].mean()
        widened.append(replace(space, widths=np.maximum(space.widths, noise)))
    # A cell's own weights favour whichever modality is by chance odd in it; its neighbours' do not.
    weights = (averaging @ modality_weights(widened, k)) * trust.factors
    lead = spaces[trust.lead]
    for index, space in enumerate(widened):
        if index != trust.lead:
            factors = local_factors(space, lead, trust.structure[index], k)
            # Where it says little it may still veto a neighbour, but not choose among those within its noise.
            weights[:, index] *= np.maximum(factors, _WEIGHT_OF_A_VETO)
            apart = kernels.distances_to(space.packed, np.arange(len(factors)), lead.candidates[:, :k].copy())
            blind = (1 - factors) * np.partition(apart, k // 4, axis=1)[:, k // 4]
            widened[index] = replace(space, nearest=np.maximum(space.nearest, blind))
    return widened, weights


def _fill_gaps(points: list[Floats], present: NDArray[np.bool_], seed: int) -> None:
    """Lend a cell the values that it lacks, from the complete cells most like it in what it has.

    They let other cells choose it as a neighbour. It gives them no weight itself.
    """
    complete = present.all(axis=1)
    for pattern in np.unique(present[~complete], axis=0):
        rows = (present == pattern).all(axis=1)
        known = np.hstack([part for part, has in zip(points, pattern, strict=True) if has])
        donors, _ = nearest_neighbours(known[complete], _DONORS, query=known[rows], seed=seed)
        for index in np.flatnonzero(~pattern):
            lent = points[index][complete][donors].mean(axis=1)
            points[index][rows] = unit_length(lent) if lent.shape[1] > 1 else lent
