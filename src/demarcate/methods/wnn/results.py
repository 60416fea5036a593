"""Where results go in scverse objects, for the workflow's files and the Python interface alike."""

import numpy as np
from anndata import AnnData
from mudata import MuData
from numpy.typing import NDArray

from demarcate.core.rows import named_from_one
from demarcate.io.multimodal.cells import spread
from demarcate.methods.wnn.embed import Graph
from demarcate.methods.wnn.mapping import Mapped


def store_clusters(
    data: MuData | AnnData,
    kept: NDArray[np.bool_],
    graph: Graph,
    clusters: NDArray[np.int32],
    layout: NDArray[np.float32] | None,
) -> None:
    """The results are of the cells `kept`. The others get NaN, and -1 for their neighbours."""
    rows = np.flatnonzero(kept).astype(np.int32)

    data.obs["cluster"] = named_from_one(spread(clusters, kept, -1))
    for name, weights in graph.weights.items():
        data.obs[f"weight_{name}"] = spread(weights.to_numpy(), kept)
    data.obsm["wnn_indices"] = spread(rows[graph.indices], kept, -1)
    data.obsm["wnn_distances"] = spread(graph.distances, kept)
    data.obsm["X_wnn"] = spread(graph.joint, kept)
    if layout is not None:
        data.obsm["X_umap"] = spread(layout, kept)


def store_mapped(data: MuData | AnnData, mapped: Mapped) -> None:
    data.obs["label"], data.obs["score"] = mapped.labels, mapped.scores
    data.obsm["imputed_proteins"] = mapped.proteins.set_axis(data.obs_names)
    data.obsm["X_reference_umap"] = mapped.layout
