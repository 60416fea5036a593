"""From expression, image features and positions to the embedding that is clustered."""

from typing import NamedTuple

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.rows import Features, block_of, padded
from demarcate.core.spatial_graph import Positions, tiles
from demarcate.imports import collector_paused
from demarcate.io.spatial.slices import fit_groups, slice_codes
from demarcate.methods.stconvm import graphs
from demarcate.methods.stconvm.guided import guided_average, spots_alike
from demarcate.methods.stconvm.morphology import distinct_morphology
from demarcate.methods.stconvm.settings import StconvmSettings
from demarcate.methods.stconvm.views import SMALL_ARRAY, expression_views, leading_axes, view_width

_TILE_SPOTS = 500
_FEWEST_AVERAGED = 3


class Embedded(NamedTuple):
    embedding: Features
    inputs: Features
    """What the network was given: the leading components, not yet smoothed."""
    n_averaged: int
    """The most spots that any was averaged with."""


def embed(
    adata: AnnData, expression: Features, image: Features, settings: StconvmSettings, seed: int
) -> Embedded:
    """Embed all slices together or each alone. Of `adata`, only the positions and slices are read."""
    slices, groups = slice_codes(adata), fit_groups(adata, settings.joint)
    positions = graphs.in_spacings(adata.obsm["spatial"], slices)
    parts = [
        _embed_group(
            block_of(expression, rows), block_of(image, rows), positions[rows], slices[rows], settings, seed
        )
        for rows in groups
    ]
    embeddings, inputs, reaches = zip(*parts, strict=True)
    return (
        parts[0]
        if len(parts) == 1
        else Embedded(padded(groups, embeddings), padded(groups, inputs), max(reaches))
    )


def _embed_group(
    expression: Features,
    image: Features,
    positions: Positions,
    slices: NDArray[np.integer],
    settings: StconvmSettings,
    seed: int,
) -> Embedded:
    adjacencies = []
    if settings.n_neighbours:
        adjacencies.append(graphs.nearest_graph(positions, slices, settings.n_neighbours))
    if settings.radius:
        adjacencies.append(graphs.within_radius(positions, slices, settings.radius))
    morphology = image[:, :0]
    if image.shape[1] and settings.image_separation:
        morphology = distinct_morphology(image, adjacencies[0], settings.image_separation)
    if image.shape[1] and settings.morphology:
        adjacencies = [graphs.weighted_by_morphology(adjacency, image) for adjacency in adjacencies]
    components = np.hstack([morphology * expression[:, 0].std(), expression])
    n_inputs = morphology.shape[1] + settings.n_inputs
    components /= components[:, :n_inputs].std()
    x, graph = np.ascontiguousarray(components[:, :n_inputs]), adjacencies[0]
    if settings.network:
        with collector_paused():
            from demarcate.methods.stconvm.train import train

        crops = image / image.std() if image.size else image
        latent, reconstruction = train(
            x, crops, adjacencies, tiles(positions, slices, _TILE_SPOTS), settings, seed
        )
    else:
        latent = reconstruction = graphs.neighbour_average(graph, x)
    if settings.embedding == "latent":
        return Embedded(latent, x, 0)
    width, decoded = view_width(*x.shape), graphs.neighbour_average(graph, reconstruction)
    n_averaged = settings.n_averaged or _spots_to_average(x, positions, slices)
    averaged = guided_average(
        expression_views(components, graph, width),
        graphs.neighbour_average(graph, decoded),
        positions,
        slices,
        n_averaged,
    )
    decoded -= decoded.mean(axis=0)
    # The network's output is stronger than its input.
    decoded *= averaged[:, :width].std() / max(float(decoded.std()), 1e-12) * (width / x.shape[1]) ** 0.5
    return Embedded(np.hstack([averaged, decoded @ leading_axes(decoded, decoded, width)]), x, n_averaged)


def _spots_to_average(x: Features, positions: Positions, slices: NDArray[np.integer]) -> int:
    """As many as are alike, and fewer on a small array, where so many would span whole domains."""
    return max(_FEWEST_AVERAGED, round(spots_alike(x, positions, slices) * min(1, len(x) / SMALL_ARRAY)))
