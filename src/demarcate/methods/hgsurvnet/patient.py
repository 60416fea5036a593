"""A patient as the models see one: the patches of all their slides, pooled. No outcome is read here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.parallel import in_threads
from demarcate.errors import InputError, examples
from demarcate.io.slides.bag import Bag
from demarcate.methods.hgsurvnet.hypergraph import (
    Hypergraph,
    deal_into_parts,
    phenotype_edges,
    places_on_tracks,
    topological_edges,
)
from demarcate.methods.hgsurvnet.settings import ModelSettings

MAX_WHOLE_PATCHES = 50_000
_FLOAT16_LIMIT = 60_000
_SAMPLED_VALUES = 1024


@dataclass(frozen=True)
class Patient:
    patches_by_slide: dict[str, int]
    """In the order in which the patches were pooled."""
    parts: list[Hypergraph]
    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]
    readout: NDArray[np.float64]
    """The linear path's input. Its last value is the log of the patches per slide."""
    has_topology: bool
    samples_of_features: list[bytes]
    """A few values of each slide, by which it is known again under another name."""


def build_patients(
    slides_by_patient: Mapping[str, Sequence[str]], read: Callable[[str], Bag], settings: ModelSettings
) -> list[Patient]:
    """Each thread reads one patient at a time, and only half-precision copies are kept."""

    def build(slides: Sequence[str]) -> Patient:
        return build_patient([read(slide) for slide in slides], settings)

    patients = list(in_threads(build, list(slides_by_patient.values()), "hypergraphs"))
    lacking = [name for name, one in zip(slides_by_patient, patients, strict=True) if not one.has_topology]
    if 0 < len(lacking) < len(patients):
        raise InputError(
            f"{len(lacking)} of {len(patients)} patients have slides without coordinates "
            f"({examples(lacking)}). Give coordinates for all, or set hypergraph: phenotype."
        )
    return patients


def build_patient(bags: Sequence[Bag], settings: ModelSettings) -> Patient:
    features = np.concatenate([bag.features for bag in bags], dtype=np.float32)
    if min(settings.part_patches or len(features), len(features)) > MAX_WHOLE_PATCHES:
        raise InputError(
            f"{bags[0].slide}: the patient has {len(features):,} patches, and one hypergraph takes "
            f"{MAX_WHOLE_PATCHES:,}. Set part_patches to fewer."
        )
    places = None if settings.hypergraph == "phenotype" else _places(bags)
    if places is None and settings.hypergraph == "topology":
        raise InputError(
            f"{bags[0].slide} has no coordinates, which hypergraph: topology needs. Set hypergraph: "
            "phenotype."
        )
    highest, lowest = features.max(axis=0), features.min(axis=0)
    stored = np.float16 if max(highest.max(), -lowest.min()) < _FLOAT16_LIMIT else np.float32
    mean = features.mean(axis=0, dtype=np.float64)
    squares, squares_in_edges = np.zeros((2, len(mean)))
    parts = []
    for rows in deal_into_parts(len(features), places, settings.part_patches or None):
        own = features[rows]
        centred = own - mean.astype(np.float32)
        squares += np.einsum("ij,ij->j", centred, centred)
        kinds = []
        if settings.hypergraph != "topology":
            kinds.append(phenotype_edges(own, settings.phenotype_neighbours))
        if places is not None:
            kinds.append(topological_edges(places[rows], settings.topological_neighbours))
            edges = kinds[-1] @ centred / np.diff(kinds[-1].indptr).astype(np.float32)[:, None]
            squares_in_edges += np.einsum("ij,ij->j", edges, edges)
        parts.append(Hypergraph(own.astype(stored), rows, sparse.vstack(kinds, format="csr")))
    deviation = np.sqrt(squares / len(features))
    readout = [mean, deviation, highest, lowest]
    if places is not None:
        # The variance that survives averaging over an edge: high where like tissue lies together.
        readout.append(np.divide(squares_in_edges, squares, out=np.ones_like(mean), where=highest > lowest))
    readout.append(np.log([len(features) / len(bags)]))
    patches_by_slide = {bag.slide: len(bag.features) for bag in bags}
    samples = [
        bag.features.flat[:: max(1, bag.features.size // _SAMPLED_VALUES) | 1].astype(np.float32).tobytes()
        for bag in bags
    ]
    has_topology = places is not None
    return Patient(patches_by_slide, parts, mean, deviation, np.concatenate(readout), has_topology, samples)


def _places(bags: Sequence[Bag]) -> NDArray[np.float64] | None:
    places, n_tracks = [], 0
    for bag in bags:
        if bag.coords is None:
            return None
        rings = np.zeros(len(bag.coords), dtype=int) if bag.rings is None else bag.rings
        distinct, tracks = np.unique(rings, return_inverse=True)
        places.append(places_on_tracks(bag.coords, tracks + n_tracks))
        n_tracks += len(distinct)
    return np.concatenate(places)
