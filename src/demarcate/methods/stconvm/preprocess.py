"""From counts, or ready features, to principal components without batch effects."""

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.batch import harmonise
from demarcate.core.expression import Matrix, log_expression, variable_genes
from demarcate.core.pca import fit_pca
from demarcate.core.rows import Features, padded, unit_rows
from demarcate.errors import InputError
from demarcate.io.batches import batches_to_correct
from demarcate.io.ready_features import ready_features
from demarcate.io.spatial.slices import fit_groups
from demarcate.methods.stconvm.settings import ExpressionSettings

FEWEST_SPOTS = 10
MOST_SPOTS = 5_000_000
_FEWEST_FOR_UNIT_LENGTH = 10
"""Among fewer components, a vector's length is signal rather than noise."""


def expression_features(adata: AnnData, settings: ExpressionSettings, seed: int) -> Features:
    """(spots, components), by falling variance."""
    groups = fit_groups(adata, settings.joint)
    _check_size(groups)
    values = adata.X if settings.features is None else ready_features(adata, settings.features)
    if values is None or values.shape[1] == 0:
        raise InputError("The input has no genes. Give counts, or name ready features with `features`.")
    if not settings.joint:
        return padded(groups, [_components(values[rows], None, settings, seed) for rows in groups])
    return _components(values, batches_to_correct(adata, settings.batch_correction), settings, seed)


def _check_size(groups: list[NDArray[np.intp]]) -> None:
    for rows in groups:
        if not FEWEST_SPOTS <= len(rows) <= MOST_SPOTS:
            remedy = "Use larger bins." if len(rows) > MOST_SPOTS else "Give a whole section."
            raise InputError(
                f"There are {len(rows):,} spots to cluster, and the method takes {FEWEST_SPOTS} to "
                f"{MOST_SPOTS:,}. {remedy}"
            )


def _components(
    values: Matrix, batches: NDArray[np.integer] | None, settings: ExpressionSettings, seed: int
) -> Features:
    if settings.features is None:
        genes = variable_genes(values, settings.n_genes, batches=batches)
        logs = log_expression(values, genes=genes)
        values = fit_pca(logs, settings.n_pcs, clip=10, seed=seed).project(logs)
    if settings.unit_length and values.shape[1] >= _FEWEST_FOR_UNIT_LENGTH:
        values = unit_rows(values)
    return principal_components(values, settings.n_pcs, batches, seed)


def principal_components(
    values: Features, n_components: int, batches: NDArray[np.integer] | None, seed: int
) -> Features:
    scores = fit_pca(values, n_components, scale=False, seed=seed).project(values)
    if batches is None:
        return scores
    # Components that held a batch effect are nearly empty afterwards, so they are ranked anew.
    return principal_components(harmonise(scores, batches, seed=seed), n_components, None, seed)
