"""Cell states: Leiden communities of expression at several resolutions, or the user's cell types."""

from functools import partial

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.expression import (
    Matrix,
    ValueKind,
    by_blocks,
    column_moments,
    library_sizes,
    log_expression,
    value_kind,
    variable_genes,
)
from demarcate.core.leiden import leiden, neighbour_graph
from demarcate.core.parallel import in_threads
from demarcate.core.pca import MOST_ROWS_FITTED, fit_pca
from demarcate.core.rows import rows_by_group, rows_to_fit, unit_rows
from demarcate.core.shifts import Tissue, without_batch_effects
from demarcate.core.submatrix import submatrix
from demarcate.errors import InputError, suggestion
from demarcate.io.batches import tissue_of
from demarcate.io.obs import as_text
from demarcate.io.ready_features import check_features_shared, ready_features
from demarcate.io.spatial.domain_files import note
from demarcate.io.spatial.slices import fit_groups
from demarcate.io.tables import find_column
from demarcate.io.values import spelled_alike
from demarcate.methods.mender.discriminant import fit_discriminant, most_probable
from demarcate.methods.mender.settings import MenderSettings
from demarcate.methods.mender.stored import ExpressionModel, StateModel, States, plain

MAX_STATES = 2000
NO_COUNTS = "no counts"
FEW_COUNTS = "few counts"
UNLABELLED = "unlabelled"
_MOST_CELLS_PARTITIONED = 20_000
_SMALLEST_STATE = 0.002
_FEWEST_COUNTS = 5
_ENOUGH_COUNTS = 30
"""So many tell a cell's state, however many the other cells have."""


def add_states(cells: AnnData, settings: MenderSettings, seed: int) -> None:
    """Fill `obsm["mender_states"]` and `obs["mender_state"]`, and start `uns["mender"]`."""
    if "spatial" not in cells.obsm:
        raise InputError('The input has no positions. Put them in obsm["spatial"].')
    states, models = _find_states(cells, settings, seed)
    codes, names = np.empty(cells.n_obs, np.int16), pd.Index([], dtype=object)
    for rows, model in zip(fit_groups(cells, settings.joint), models, strict=True):
        names = names.union(model.names, sort=False)
        codes[rows] = names.get_indexer(model.names)[states[rows, 0]]
    if (uncounted := states[:, 0] < 0).any():
        names = names.union([NO_COUNTS, FEW_COUNTS], sort=False)
        is_empty = library_sizes(cells.X)[uncounted] == 0
        codes[uncounted] = np.where(is_empty, names.get_loc(NO_COUNTS), names.get_loc(FEW_COUNTS))
    note(cells, uncounted=uncounted.mean())
    cells.obsm["mender_states"] = states
    cells.obs["mender_state"] = pd.Categorical.from_codes(codes, names).remove_unused_categories()
    if not settings.joint:
        models = [StateModel(model.names) for model in models]
    cells.uns["mender"] = {"states": {str(group): plain(model) for group, model in enumerate(models)}}


def _find_states(cells: AnnData, settings: MenderSettings, seed: int) -> tuple[States, list[StateModel]]:
    """Each cell's states, and a model for each of `fit_groups`."""
    groups = fit_groups(cells, settings.joint)
    if settings.states is not None:
        if settings.features is not None:
            raise InputError("`states` and `features` both say what the cell states come from. Keep one.")
        types = given_types(cells, settings.states)
        if len(types.categories) == 1:
            raise InputError(f"All cells have the same {settings.states}. Give a column of cell types.")
        model = StateModel(list(types.categories), column=settings.states)
        return types.codes.astype(np.int16)[:, None], [model] * len(groups)
    check_features_shared(cells, settings.features, joint=settings.joint, shared=settings.features_shared)
    values = input_values(cells, settings.features)
    tissue = tissue_of(cells, settings.batch_correction if settings.joint else "never")
    genes = None if settings.features else cells.var_names
    states, models = np.empty((cells.n_obs, len(settings.state_resolutions)), np.int16), []
    for rows in groups:
        part = values if len(groups) == 1 else values[rows]
        states[rows], model, n_corrected = _states_of_values(part, genes, tissue.part(rows), settings, seed)
        note(cells, batch_groups=n_corrected)
        models.append(model)
    return states, models


def given_types(cells: AnnData, column: str) -> pd.Categorical:
    """A column as text, in alphabetical order. Cells without a type have a state of their own."""
    found = find_column(cells.obs.columns, column)
    if found is None:
        remedy = suggestion(column, cells.obs.columns)
        raise InputError(
            f"`states` is {column}, which is no column of the input, or holds the truth. {remedy}"
        )
    types = spelled_alike(as_text(cells.obs[found])).array
    names = np.array([name or UNLABELLED for name in types.categories], dtype=object)
    distinct, codes = np.unique(names, return_inverse=True)
    if len(distinct) > MAX_STATES:
        raise InputError(
            f"`states` is {column}, which has {len(distinct):,} different values. Give a column of "
            f"at most {MAX_STATES:,} cell types."
        )
    return pd.Categorical.from_codes(codes[types.codes], distinct)


def input_values(cells: AnnData, features: str | None) -> Matrix:
    if features is not None:
        return ready_features(cells, features)
    if cells.X is None or cells.n_vars == 0:
        raise InputError("The input has no genes. Set `states` to its column of cell types, or `features`.")
    return cells.X


def is_measured(values: Matrix, kind: str, slices: NDArray[np.integer], shallow: float) -> NDArray[np.bool_]:
    """False for cells without any counts, and for those with too few to tell their state."""
    if kind == "scaled":
        return np.ones(values.shape[0], bool)
    sizes = library_sizes(values)
    measured = sizes > 0
    for rows in rows_by_group(slices) if kind == "counts" and shallow else ():
        if measured[rows].any():
            median = np.median(sizes[rows][measured[rows]])
            measured[rows] = sizes[rows] >= min(
                np.clip(shallow * median, _FEWEST_COUNTS, _ENOUGH_COUNTS), median
            )
    return measured


def directions(components: NDArray[np.float32], cosine: bool) -> NDArray[np.float32]:
    """For the cosine distance, rows of unit length: how far a cell lies out mostly tells its depth."""
    return unit_rows(components) if cosine else components


def predicted_states(
    examples: NDArray[np.float32], example_states: NDArray[np.int32], points: NDArray[np.float32]
) -> NDArray[np.int32]:
    def predicted(labels: NDArray[np.int32]) -> NDArray[np.int32]:
        return most_probable(fit_discriminant(examples, labels, int(labels.max()) + 1), points)

    return np.column_stack(list(in_threads(predicted, list(example_states.T), "Assigning states")))


def numbered_apart(
    labels: NDArray[np.int32], measured: NDArray[np.bool_], example_states: NDArray[np.int32], shallow: float
) -> tuple[States, list[str]]:
    """Give each set of states its own numbers and names. The other cells get -1, or else a state in each."""
    states = np.empty((len(measured), labels.shape[1]), np.int16)
    names: list[str] = []
    for column, size in enumerate(example_states.max(axis=0) + 1):
        states[:, column] = -1 if shallow else len(names) + size
        states[measured, column] = len(names) + labels[:, column]
        prefix = f"set {column + 1}: " if column else ""
        names += [f"{prefix}{name}" for name in (*range(1, size + 1), NO_COUNTS)]
    return states, names


def _with_strays_pooled(communities: NDArray[np.int32]) -> NDArray[np.int32]:
    """Cells with a count or two are exactly alike, and form islands by the hundred. They become one state."""
    return np.minimum(communities, np.sum(np.bincount(communities) >= _SMALLEST_STATE * len(communities)))


def _states_of_values(
    values: Matrix,
    genes: pd.Index | None,
    tissue: Tissue,
    settings: MenderSettings,
    seed: int,
) -> tuple[States, StateModel, int]:
    """Also the number of groups of batches that were corrected against each other."""
    kind: ValueKind = "scaled" if genes is None else value_kind(values)
    measured = is_measured(values, kind, tissue.slices, settings.shallow)
    counted = np.flatnonzero(measured)
    drawn = counted[rows_to_fit(len(counted), np.random.default_rng(seed), MOST_ROWS_FITTED)]
    fitted = values if len(drawn) == len(measured) else submatrix(values, rows=drawn)
    batches = None if tissue.batches is None else tissue.batches[drawn]
    chosen = variable_genes(fitted, values.shape[1] if genes is None else settings.n_genes, batches=batches)
    total = float(np.median(library_sizes(values)[counted])) if len(chosen) else 1.0

    def logged(block: Matrix) -> Matrix:
        has_genes = genes is not None and len(chosen)
        return log_expression(block, total=total, genes=chosen, kind=kind) if has_genes else block

    if not column_moments(fitted := logged(fitted))[1].any():
        if settings.joint:
            raise InputError("All cells have the same expression, or none. Check that X holds the counts.")
        return np.zeros((len(measured), 1), np.int16), StateModel(["1"]), 1
    pca = fit_pca(fitted, settings.n_pcs, scale=False, seed=seed)
    if len(drawn) == len(counted):
        components = pca.project(fitted)
    else:
        # Block by block, so that the counts are never copied whole.
        components = by_blocks(lambda block: pca.project(logged(block)), values)[counted]
    del fitted
    tissue = tissue if measured.all() else tissue.part(measured)
    components, n_corrected = without_batch_effects(components, tissue, seed, of_cells=True)
    cosine = settings.state_metric == "cosine" and components.shape[1] > 2
    rows = rows_to_fit(len(components), np.random.default_rng(seed), _MOST_CELLS_PARTITIONED)
    examples, points = components[rows], directions(components, cosine)
    del components
    graph = neighbour_graph(points[rows], settings.n_neighbours - 1, seed=seed)
    found = in_threads(partial(leiden, graph, seed=seed), settings.state_resolutions, "Cell states")
    example_states = np.column_stack(list(map(_with_strays_pooled, found)))
    labels = predicted_states(points[rows], example_states, points)
    if not settings.linear_states:
        labels[rows] = example_states
    states, names = numbered_apart(labels, measured, example_states, settings.shallow)
    used = [] if genes is None else list(genes[chosen])
    expression = ExpressionModel(used, kind, total, pca, cosine, examples, example_states, settings.shallow)
    return states, StateModel(names, features=settings.features or "", expression=expression), n_corrected
