"""Each cell's context: the states in its rings, reduced to principal components."""

from dataclasses import dataclass, replace

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.parallel import in_threads
from demarcate.core.pca import Pca, fit_pca
from demarcate.core.rows import padded
from demarcate.io.spatial.slices import fit_groups
from demarcate.methods.mender.layout import Layout, ring_widths
from demarcate.methods.mender.rings import RingBlock, gaussian_weights
from demarcate.methods.mender.settings import MenderSettings
from demarcate.methods.mender.stored import States, plain

_KERNELS = np.array([1 / 6, 1 / 3, 1 / 2])
"""Standard deviations, as shares of the outer radius."""
_MOST_VALUES_FITTED = 15_000_000
_MOST_CELLS_FITTED = 20_000


@dataclass(frozen=True)
class ContextModel:
    n_states: int
    n_rings: int
    kernels: bool
    total: float = 1.0
    """The median of the cells' ring counts, to which the published context scales them."""
    pca: Pca | None = None
    """None if all cells have the same context."""

    @property
    def n_components(self) -> int:
        return 1 if self.pca is None else self.pca.loadings.shape[1]

    def counts(self, block: RingBlock, states: States) -> NDArray[np.float32]:
        weights = (
            gaussian_weights(self.n_rings, self.n_rings * _KERNELS) if self.kernels else np.eye(self.n_rings)
        )
        return block.count(states, self.n_states, weights)

    def features(self, counts: NDArray[np.float32]) -> NDArray[np.float32]:
        """Written over `counts`. Both transforms even out the sampling noise of rare and common states."""
        if self.kernels:
            counts /= np.maximum(np.einsum("ijk->ij", counts), 1e-12)[..., None]
            np.sqrt(counts, out=counts)
        else:
            counts *= self.total / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
            np.log1p(counts, out=counts)
        return counts.reshape(len(counts), -1)

    def embed(self, layout: Layout, states: States) -> NDArray[np.float32]:
        """(cells, components). The counts of only a few thousand cells exist at a time."""
        pca, rings = self.pca, layout.rings(self.n_rings)
        if pca is None:
            return np.zeros((len(states), 1), np.float32)
        embedding = np.empty((len(states), self.n_components), np.float32)

        def embed_run(run: NDArray[np.intp]) -> None:
            block = rings.block(run)
            embedding[block.centres] = pca.project(self.features(self.counts(block, states)))

        list(in_threads(embed_run, rings.runs(), "Counting states in rings"))
        return embedding


def add_context(cells: AnnData, settings: MenderSettings, seed: int) -> None:
    """After `add_states`: fill `obsm["X_mender"]`, where a slice's missing components are NaN."""
    learned, states = cells.uns["mender"], cells.obsm["mender_states"]
    learned["rings"] = ring_widths(cells, settings.radius, radius_is_preset=settings.radius_is_preset)
    layout, groups = Layout.of(cells, learned["rings"]), fit_groups(cells, settings.joint)
    learned["contexts"], parts = {}, []
    for group, rows in enumerate(groups):
        part, n_states = layout.part(rows), len(learned["states"][str(group)]["names"])
        model = _fit_context(part, states[rows], n_states, settings, seed)
        learned["contexts"][str(group)] = plain(model)
        parts.append(model.embed(part, states[rows]))
    learned["rings"]["n_rings"] = np.resize(
        [model["n_rings"] for model in learned["contexts"].values()], len(learned["rings"])
    )
    cells.obsm["X_mender"] = padded(groups, parts) if len(parts) > 1 else parts[0]


def _fit_context(
    layout: Layout, states: States, n_states: int, settings: MenderSettings, seed: int
) -> ContextModel:
    kernels = settings.context == "kernels"
    n_rings = settings.n_rings or (3 if layout.hops else 12 if kernels and not layout.is_block else 6)
    model, rings = ContextModel(n_states, n_rings, kernels), layout.rings(n_rings)
    width = n_states * (len(_KERNELS) if kernels else n_rings)
    runs = rings.runs(min(_MOST_CELLS_FITTED, _MOST_VALUES_FITTED // width), seed)
    counts = np.concatenate(
        list(in_threads(lambda run: model.counts(rings.block(run), states), runs, "Contexts"))
    )
    model = replace(model, total=float(np.median(counts.sum(axis=(1, 2)))))
    features = model.features(counts)
    if np.ptp(features, axis=0).max() < 1e-4:
        return model
    return replace(model, pca=fit_pca(features, settings.context_pcs, scale=False, seed=seed))
