"""The columns that every spatial sample has, beside its own."""

import pandas as pd

from demarcate.errors import InputError, concern, examples
from demarcate.io.obs import FACTS, as_text, constant_column, fact_columns, stated_column, visible_columns
from demarcate.io.sample import Sample
from demarcate.io.spatial.slices import SLICE_COLUMNS
from demarcate.io.stack_tables import row_names
from demarcate.io.tables import find_column

_STANDARD_COLUMNS = ("sample", "slice", "id", *FACTS)


def with_standard_columns(own: pd.DataFrame, ids: pd.Series, sample: Sample) -> pd.DataFrame:
    """Ours, then the input's own and the sheet's. One of theirs with a name of ours gets a prefix."""
    own = own.reset_index(drop=True)
    visible, stated = visible_columns(own, sample), stated_column(own, sample, "slice")
    slices = _usual_slices(visible, sample) if stated is None else stated
    obs = pd.DataFrame(
        {
            "sample": constant_column(sample.sample, own),
            "slice": slices.cat.rename_categories({"": "no slice"}),
            "id": ids.array,
            **fact_columns(own, sample),
        }
    )
    for name, column in visible.items():
        if name not in (*_STANDARD_COLUMNS, "annotation"):
            obs[name] = column
        elif name not in obs or not _same_text(column, obs[name]):
            obs[f"input_{name}"] = column
    for name, value in sample.extra.items():
        if name not in obs:
            obs[name] = constant_column(value, own)
    obs.index = row_names(obs, "slice")
    if obs.index.has_duplicates:
        repeated = examples(obs["id"][obs.index.duplicated()])
        raise InputError(
            f"Sample {sample.sample}: the ids {repeated} occur twice in one slice. Name the column that "
            "tells slices apart as `slice`, or that of the ids in `columns: {id: …}`."
        )
    return obs


def _same_text(theirs: pd.Series, ours: pd.Series) -> bool:
    return bool((as_text(theirs).astype(str).array == ours.astype(str).array).all())


def _usual_slices(own: pd.DataFrame, sample: Sample) -> pd.Series:
    """Sections that were stacked into one file overlap in position, and must not become neighbours."""
    column, samples = find_column(own.columns, *SLICE_COLUMNS), find_column(own.columns, "sample")
    if column is None:
        return constant_column(sample.sample, own)
    slices = as_text(own[column])
    if samples and samples != column and len(own[[samples, column]].drop_duplicates()) > slices.nunique():
        return as_text(as_text(own[samples]).astype(str) + " " + slices.astype(str))
    if find_column([column], "slice", "library_id"):
        return slices
    if slices.nunique() == 1:
        return constant_column(sample.sample, own)
    concern(
        f"The column {column} of {sample.sample} was taken to tell its {slices.nunique()} slices apart. "
        "Set `slice` to another column, or to a name if it is all one slice."
    )
    return slices
