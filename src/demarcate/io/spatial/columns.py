"""The columns that every spatial sample has, beside its own."""

import numpy as np
import pandas as pd

from demarcate.errors import InputError, examples
from demarcate.io.column_names import role_of
from demarcate.io.obs import DESIGN_COLUMNS, as_text, constant_column, design_columns, visible_columns
from demarcate.io.sample import Sample
from demarcate.io.stack_tables import row_names
from demarcate.io.tables import find_column
from demarcate.io.understood import LEFT_OUT

_STANDARD_COLUMNS = ("sample", "slice", "id", *DESIGN_COLUMNS, LEFT_OUT)
_OFF = ("0", "false", "no")


def with_standard_columns(
    own: pd.DataFrame, ids: pd.Series, slices: pd.Series, sample: Sample
) -> pd.DataFrame:
    """Ours, then the input's own and the sheet's. One of theirs with a name of ours gets a prefix."""
    obs = pd.DataFrame(
        {
            "sample": constant_column(sample.sample, own),
            "slice": slices.cat.rename_categories({"": "no slice"}),
            "id": ids.array,
            **design_columns(own, sample),
            LEFT_OUT: pd.Categorical.from_codes(is_off_tissue(own, sample).astype("i1"), ["", "off_tissue"]),
        }
    )
    theirs = {}
    for name, column in visible_columns(own, sample).items():
        if name not in (*_STANDARD_COLUMNS, "annotation"):
            theirs[name] = column
        elif name not in obs or not _same_text(column, obs[name]):
            theirs[f"input_{name}"] = column
    extra = {name: constant_column(value, own) for name, value in sample.extra.items() if name not in obs}
    return pd.DataFrame({**obs, **extra, **theirs})


def is_off_tissue(own: pd.DataFrame, sample: Sample) -> np.ndarray:
    """The spots that Space Ranger found on bare glass, unless `where` asks for them."""
    name = find_column(own.columns, "in_tissue", "inTissue", "under_tissue")
    if name is None or find_column(sample.where, name):
        return np.zeros(len(own), bool)
    flags = as_text(own[name])
    return flags.isin([flag for flag in flags.cat.categories if flag.casefold() in _OFF]).to_numpy()


def name_rows(obs: pd.DataFrame, sample: Sample) -> None:
    """Index the rows by their ids. Fields of view that each count their cells from 1 lead the id."""
    names = row_names(obs, "slice")
    field = next((name for name in obs if role_of(name) in ("field", "image")), None)
    if names.has_duplicates and field:
        obs["id"] = as_text(obs[field]).astype(str) + "_" + obs["id"]
        names = row_names(obs, "slice")
    if names.has_duplicates:
        raise InputError(
            f"Sample {sample.sample}: the ids {examples(obs['id'][names.duplicated()])} occur twice in one "
            "slice. Name the column that tells slices apart as `slice`, or that of the ids in "
            "`columns: {id: …}`."
        )
    obs.index = names


def _same_text(theirs: pd.Series, ours: pd.Series) -> bool:
    if theirs.dtype == ours.dtype and not theirs.hasnans and theirs.equals(ours):
        return True
    text = as_text(theirs)
    if ours.dtype == "category":
        return text.cat.set_categories(ours.cat.categories).cat.codes.equals(ours.cat.codes)
    return bool((text.astype(str).array == ours.astype(str).array).all())
