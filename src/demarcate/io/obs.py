"""The columns of a table of spots or cells, and the facts that the sample sheet adds to them."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demarcate.errors import InputError, suggestion
from demarcate.io.sample import Sample
from demarcate.io.tables import find_column

FACTS = ("patient", "condition", "batch")


def as_text(column: pd.Series) -> pd.Series:
    """A column of an input as categories of text, where 3.0 is "3" and a missing value is ""."""
    codes, values = pd.factorize(column)
    texts = [str(int(v)) if isinstance(v, float | np.floating) and v.is_integer() else str(v) for v in values]
    recoded, categories = pd.factorize(np.array([*texts, ""], dtype=object))
    categorical = pd.Categorical.from_codes(recoded[codes], categories).remove_unused_categories()
    return pd.Series(categorical, index=column.index, name=column.name)


def constant_column(value: str, obs: pd.DataFrame) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(np.zeros(len(obs), np.int8), [value]), index=obs.index)


def text_column(obs: pd.DataFrame, *names: str) -> pd.Series:
    """The first of `names` that is present, or else blanks."""
    column = find_column(obs.columns, *names)
    return as_text(obs[column]) if column else constant_column("", obs)


def crossed(columns: Iterable[pd.Series]) -> NDArray[np.int32]:
    """A number for each combination of categories, in order of appearance."""
    combined = np.zeros(1, np.int64)
    for column in columns:
        combined = combined * len(column.cat.categories) + column.cat.codes.to_numpy()
    return pd.factorize(combined)[0].astype(np.int32)


def required_column(columns: Collection[str], name: str, sample: Sample, purpose: str) -> str:
    found = find_column(columns, name)
    if found is None:
        remedy = suggestion(name, map(str, columns)) if len(columns) else "It has no columns."
        raise InputError(f"Sample {sample.sample} has no column {name} for `{purpose}`. {remedy}")
    return found


def named_column(columns: Collection[str], sample: Sample, ours: str) -> str | None:
    """The input's column that the sample's `columns` gives for `ours`, if it gives one."""
    return required_column(columns, sample.columns[ours], sample, ours) if ours in sample.columns else None


def visible_columns(obs: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    return obs[[name for name in obs.columns if not find_column(sample.withheld, name)]]


def rows_to_keep(obs: pd.DataFrame, sample: Sample) -> NDArray[np.bool_]:
    """The rows of the input that pass the sample's `where`."""
    keep = np.ones(len(obs), dtype=bool)
    for name, wanted in sample.where.items():
        values = as_text(obs[required_column(obs.columns, name, sample, "where")])
        if absent := [value for value in wanted if value not in values.cat.categories]:
            remedy = suggestion(absent[0], values.cat.categories)
            raise InputError(f"Sample {sample.sample}: no row has {name} = {absent[0]}. {remedy}")
        keep &= values.isin(wanted).to_numpy()
    if len(obs) and not keep.any():
        raise InputError(f"Sample {sample.sample}: no row passes all of `where`. Loosen it.")
    return keep


def stated_column(obs: pd.DataFrame, sample: Sample, field: str) -> pd.Series | None:
    """The `slice`, `patient`, `condition` or `batch` of each row, if the sheet gives a value or a column."""
    named = named_column(obs.columns, sample, field)
    given = getattr(sample, field) or named
    if given is None:
        return None
    column = find_column(obs.columns, given)
    if column is None:
        return constant_column(sample.extra.get(given, given), obs)
    if find_column(sample.withheld, column):
        raise InputError(f"Sample {sample.sample}: {column} holds the truth, so it cannot be the `{field}`.")
    return as_text(obs[column])


def fact_columns(obs: pd.DataFrame, sample: Sample) -> dict[str, pd.Series]:
    """Each of `FACTS`: as the sheet states it, or else the input's column of that name, or else blank."""
    visible, stated = visible_columns(obs, sample), {name: stated_column(obs, sample, name) for name in FACTS}
    return {name: text_column(visible, name) if given is None else given for name, given in stated.items()}
