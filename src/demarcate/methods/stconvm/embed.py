"""From expression, image features and positions to the embedding that is clustered."""

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.rows import Features, block_of, padded
from demarcate.core.spatial_graph import Positions
from demarcate.io.spatial.slices import fit_groups, slice_codes
from demarcate.methods.stconvm import graphs
from demarcate.methods.stconvm.guided import guided_average
from demarcate.methods.stconvm.looks import distinct_looks
from demarcate.methods.stconvm.settings import StconvmSettings
from demarcate.methods.stconvm.train import train

_AVERAGED_COMPONENTS = 20


def embed(
    adata: AnnData, expression: Features, image: Features, settings: StconvmSettings, seed: int
) -> Features:
    """Embed all slices together or each alone. Of `adata`, only the positions and slices are read."""
    slices, groups = slice_codes(adata), fit_groups(adata, settings.joint)
    positions = graphs.in_spacings(adata.obsm["spatial"], slices)
    parts = [
        _embed_group(
            block_of(expression, rows), block_of(image, rows), positions[rows], slices[rows], settings, seed
        )
        for rows in groups
    ]
    return padded(groups, parts)


def _embed_group(
    expression: Features,
    image: Features,
    positions: Positions,
    slices: NDArray[np.integer],
    settings: StconvmSettings,
    seed: int,
) -> Features:
    adjacencies = []
    if settings.n_neighbours:
        adjacencies.append(graphs.nearest_graph(positions, slices, settings.n_neighbours))
    if settings.radius:
        adjacencies.append(graphs.within_radius(positions, slices, settings.radius))
    looks = image[:, :0]
    if image.shape[1] and settings.image_separation:
        looks = distinct_looks(image, adjacencies[0], settings.image_separation)
    if image.shape[1] and settings.morphology:
        adjacencies = [graphs.weighted_by_looks(adjacency, image) for adjacency in adjacencies]
    x = np.hstack([looks * expression[:, 0].std(), expression[:, : settings.n_inputs]])
    x /= x.std()
    if settings.network:
        tiles = graphs.tiles(positions, slices)
        latent, reconstruction = train(
            x, image / image.std() if image.size else image, adjacencies, tiles, settings, seed
        )
    else:
        latent = reconstruction = graphs.neighbour_average(adjacencies[0], x)
    if settings.embedding == "latent":
        return latent
    guide = graphs.neighbour_average(adjacencies[0], reconstruction, rounds=2)
    values = np.ascontiguousarray(x[:, : looks.shape[1] + _AVERAGED_COMPONENTS])
    return guided_average(values, guide, positions, slices, settings.n_averaged)
