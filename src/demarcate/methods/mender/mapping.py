"""Labelling new slices from a reference."""

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.batch import harmonise
from demarcate.core.expression import log_expression, value_kind
from demarcate.errors import InputError, concern, examples
from demarcate.io.spatial.slices import slice_codes
from demarcate.io.values import category_key
from demarcate.methods.mender.layout import Layout, ring_widths
from demarcate.methods.mender.preprocess import (
    directions,
    given_types,
    input_values,
    is_measured,
    numbered_apart,
    predicted_states,
)
from demarcate.methods.mender.reference import Reference, classify
from demarcate.methods.mender.settings import MappingSettings
from demarcate.methods.mender.stored import ExpressionModel, StateModel, States

_LEAST_SHARED = 0.5
_KINDS = {"counts": "counts", "linear": "intensities", "log": "logarithms", "scaled": "centred values"}


def query_states(cells: AnnData, reference: Reference, settings: MappingSettings, seed: int) -> States:
    """The reference's states for new cells."""
    model = reference.states.expression
    if model is None:
        return _given_states(cells, reference.states, settings.states or reference.states.column)
    if settings.states is not None:
        raise InputError("The reference found its states from expression, so `states` has no use. Remove it.")
    components, measured = _components(cells, model, reference.states.features or None)
    anchors = model.examples
    if settings.align:
        batches = np.concatenate([np.full(len(anchors), -1), slice_codes(cells)[measured]])
        aligned = harmonise(np.concatenate([anchors, components]), batches, seed=seed)
        anchors, components = np.split(aligned, [len(anchors)])
    known, new = (directions(points, model.cosine) for points in (anchors, components))
    predicted = predicted_states(known, model.example_states, new)
    return numbered_apart(predicted, measured, model.example_states, model.shallow)[0]


def query_labels(cells: AnnData, states: States, reference: Reference) -> pd.DataFrame:
    """`label` and `score`, from 0 to 1, for each cell."""
    widths = ring_widths(cells, reference.radius, radius_is_preset=reference.radius_is_preset)
    layout = Layout.of(cells, widths)
    if layout.hops != reference.hops:
        kinds = ("single cells", "a grid of spots")
        raise InputError(
            f"The reference holds {kinds[reference.hops]} and the new data {kinds[layout.hops]}. "
            "Use a reference of the same technology."
        )
    embedding = reference.context.embed(layout, states)
    codes, scores = classify(reference, reference.classifier, embedding, states, layout)
    return pd.DataFrame({"label": pd.Categorical.from_codes(codes, reference.labels), "score": scores})


def _given_states(cells: AnnData, model: StateModel, column: str) -> States:
    types = given_types(cells, column)
    known = {category_key(name): number for number, name in enumerate(model.names)}
    known |= {name: number for number, name in enumerate(model.names)}
    numbers = np.array([known.get(name, known.get(category_key(name), -1)) for name in types.categories])
    states = numbers[types.codes].astype(np.int16)
    if unknown := (states < 0).mean():
        new_types = examples(types.categories[numbers < 0])
        told = f"{unknown:.1%} of the cells have a type that the reference lacks ({new_types})."
        if unknown > 1 - _LEAST_SHARED:
            raise InputError(f"{told} Name the types as it does: {examples(model.names, 10)}.")
        concern(f"{told} They are labelled from the cells around them.")
    return states[:, None]


def _components(
    cells: AnnData, model: ExpressionModel, features: str | None
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """The components of the cells that have counts, and which those are."""
    values = input_values(cells, features)
    if features is not None:
        if values.shape[1] != len(model.pca.means):
            raise InputError(
                f"`{features}` has {values.shape[1]} columns, and {len(model.pca.means)} in the reference. "
                "Compute the features in the same way."
            )
        return model.pca.project(values), np.ones(cells.n_obs, bool)
    kind = value_kind(values)
    if kind != model.kind and {kind, model.kind} != {"counts", "linear"}:
        raise InputError(
            f"The reference was built from {_KINDS[model.kind]} and X holds {_KINDS[kind]}. Give both alike."
        )
    columns = cells.var_names.get_indexer(model.genes)
    present = columns >= 0
    if not present.all():
        absent = examples(np.array(model.genes)[~present])
        told = (
            f"The new data lacks {(~present).sum():,} of the reference's {len(present):,} genes ({absent})."
        )
        if present.mean() < _LEAST_SHARED:
            raise InputError(
                f"{told} Use the same panel and gene names, or build the reference on shared genes."
            )
        concern(f"{told} They are taken to be average.")
    measured = is_measured(values, kind, slice_codes(cells), model.shallow)
    if not measured.any():
        raise InputError("No cell has any counts. Check that X holds them.")
    logs = log_expression(values, total=model.total, genes=columns[present])
    return model.pca.of_columns(present).project(logs)[measured], measured
