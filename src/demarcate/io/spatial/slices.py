"""The slices of an AnnData, and what is known of each. These work on any AnnData with `obsm["spatial"]`."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.spatial_graph import rows_by_group
from demarcate.errors import InputError, concern, suggestion
from demarcate.io.labels import as_text
from demarcate.io.spatial.facts import Facts, inferred_facts, stored_facts
from demarcate.io.spatial.image import TissueImage
from demarcate.io.tables import find_column

SLICE_COLUMNS = ("slice", "library_id", "section", "slice_id", "sample_id", "sample", "batch")
"""Where none is named, the first of these tells the slices apart."""


@dataclass(frozen=True, eq=False)
class Slice:
    sample: str
    name: str
    rows: NDArray[np.intp]
    technology: str
    grid: str | None
    """`hex` or `square` for spots and bins, and None for cells."""
    um_per_unit: float | None
    image: TissueImage | None

    @property
    def title(self) -> str:
        return self.name if self.sample in ("", self.name) else f"{self.sample}: {self.name}"


def _text(obs: pd.DataFrame, *names: str) -> pd.Series:
    column = find_column(obs.columns, *names)
    return (
        as_text(obs[column])
        if column
        else pd.Series(pd.Categorical.from_codes(np.zeros(len(obs), int), [""]))
    )


def _crossed(columns: Iterable[pd.Series]) -> NDArray[np.int32]:
    combined = np.zeros(1, np.int64)
    for column in columns:
        combined = combined * len(column.cat.categories) + column.cat.codes.to_numpy()
    return pd.factorize(combined)[0].astype(np.int32)


def slice_codes(adata: AnnData) -> NDArray[np.int32]:
    """Each row's slice, numbered in order of appearance. Slices of different samples differ."""
    return _crossed([_text(adata.obs, "sample"), _text(adata.obs, *SLICE_COLUMNS)])


def slices_of(adata: AnnData) -> list[Slice]:
    """The slices, in the order of `slice_codes`."""
    samples, names = _text(adata.obs, "sample"), _text(adata.obs, *SLICE_COLUMNS)
    groups = rows_by_group(_crossed([samples, names]))
    known = stored_facts(adata)
    slices = []
    for rows in groups:
        sample, name = samples.iloc[rows[0]], names.iloc[rows[0]]
        facts: Facts = known.get(sample, {}).get(name) or inferred_facts(adata, rows, name)
        slices.append(Slice(sample, name, rows, facts.technology, facts.grid, facts.um_per_unit, facts.image))
    return slices


def fit_groups(adata: AnnData, joint: bool) -> list[NDArray[np.intp]]:
    """The rows that share a set of domains: all of them, or each slice's."""
    return [np.arange(adata.n_obs)] if joint else rows_by_group(slice_codes(adata))


def batches_to_correct(adata: AnnData, batch_correction: str) -> NDArray[np.int32] | None:
    """Each row's batch: the `batch` column, or else the slice. None when nothing is to be corrected."""
    given = _text(adata.obs, "batch")
    batches = _crossed([given]) if (given != "").any() else slice_codes(adata)
    if batch_correction == "never" or not batches.any():
        return None
    conditions = _text(adata.obs, "condition")
    stated = (conditions != "").to_numpy()
    pairs = pd.DataFrame({"batch": batches, "condition": conditions.cat.codes.to_numpy()})[stated]
    pairs = pairs.drop_duplicates()
    if batch_correction == "auto" and pairs["condition"].nunique() > 1 and pairs["batch"].is_unique:
        concern(
            "Each batch lies within one condition, so correcting batches would also remove the differences "
            "between conditions. None were corrected; `batch_correction: always` corrects them."
        )
        return None
    return batches


def check_features_shared(adata: AnnData, features: str | None, *, joint: bool, shared: bool) -> None:
    """Refuse a joint run on ready features that may have been computed slice by slice."""
    if features is not None and joint and not shared and slice_codes(adata).any():
        raise InputError(
            f"The ready features `{features}` may mean different things in different slices. Set "
            "`joint: false`, or `features_shared: true` if they were computed over all slices together."
        )


def ready_features(adata: AnnData, features: str) -> NDArray[np.float32]:
    """`X` or an obsm entry as a dense matrix: (rows, features)."""
    known = [*(["X"] if adata.n_vars else []), *adata.obsm]
    if features not in known:
        raise InputError(f"`features` is {features}, which the input lacks. {suggestion(features, known)}")
    values = adata.X if features == "X" else adata.obsm[features]
    try:
        values = np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=np.float32)
    except (TypeError, ValueError):
        raise InputError(f"The features `{features}` are not all numbers. Give a numeric matrix.") from None
    if (broken := ~np.isfinite(values).reshape(len(values), -1).all(axis=1)).any():
        raise InputError(
            f"The features `{features}` are missing or infinite in {broken.sum():,} rows, first in "
            f"{adata.obs_names[broken.argmax()]}. Fill them in or drop those rows."
        )
    return values.reshape(len(values), -1)
