"""Labels of spots or cells, from a file or a column, and the sheet's other facts about them."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demarcate.errors import InputError, concern, examples, suggestion
from demarcate.io.sample import LabelSource, Sample
from demarcate.io.tables import find_column, read_table

ID_COLUMNS = ("id", "barcode", "barcodes", "cell_id", "cell", "spot", "spot_id")
_LABEL_COLUMNS = ("label", "labels", "domain", "cluster", "cell_type", "annotation")


def as_text(column: pd.Series) -> pd.Series:
    """A column of an input as categories of text, where 3.0 is "3" and a missing value is ""."""
    codes, values = pd.factorize(column)
    texts = [str(int(v)) if isinstance(v, float | np.floating) and v.is_integer() else str(v) for v in values]
    recoded, categories = pd.factorize(np.array([*texts, ""], dtype=object))
    categorical = pd.Categorical.from_codes(recoded[codes], categories).remove_unused_categories()
    return pd.Series(categorical, index=column.index, name=column.name)


def required_column(columns: Collection[str], name: str, sample: Sample, purpose: str) -> str:
    found = find_column(columns, name)
    if found is None:
        remedy = suggestion(name, map(str, columns)) if len(columns) else "It has no columns."
        raise InputError(f"Sample {sample.sample} has no column {name} for `{purpose}`. {remedy}")
    return found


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


def value_or_column(obs: pd.DataFrame, sample: Sample, field: str) -> pd.Series | None:
    """The sample's `slice`, `patient`, `condition` or `batch` for each row, if it has one."""
    given = getattr(sample, field)
    if given is None:
        return None
    column = find_column(obs.columns, given)
    if column is not None and find_column(sample.withheld, column):
        raise InputError(f"Sample {sample.sample}: {column} holds the truth, so it cannot be the `{field}`.")
    if column is not None:
        return as_text(obs[column])
    value = sample.extra.get(given, given)
    return pd.Series(pd.Categorical.from_codes(np.zeros(len(obs), np.int8), [value]), index=obs.index)


def read_labels(source: LabelSource, obs: pd.DataFrame, sample: Sample) -> pd.Series:
    """A label for each row of `obs`, missing where there is none or it is one of `ignore_labels`.

    `obs` has the input's own columns, with `id` and perhaps `slice`.
    """
    if source.path is None:
        labels = as_text(obs[required_column(obs.columns, str(source.column), sample, "labels")])
    else:
        labels = as_text(_joined_from_file(source, obs, sample))
    ignored = {label.casefold() for label in sample.ignore_labels} | {""}
    return labels.cat.remove_categories(
        [name for name in labels.cat.categories if name.casefold() in ignored]
    )


def _joined_from_file(source: LabelSource, obs: pd.DataFrame, sample: Sample) -> pd.Series:
    path = source.path
    assert path is not None
    table = read_table(path, expect=(*ID_COLUMNS, *_LABEL_COLUMNS, source.column or "label"))
    ids = obs["id"].astype(str)
    if (ids == table.columns[0]).any():
        table = read_table(path, header=False).rename(columns=lambda number: f"column {number + 1}")
    id_column = find_column(table.columns, *ID_COLUMNS) or table.columns[0]
    if (name := find_column(table.columns, "sample")) and (table[name] == sample.sample).any():
        table = table[table[name] == sample.sample]
    others = [c for c in table.columns if c not in (id_column, name, find_column(table.columns, "slice"))]
    label_column = find_column(others, source.column) if source.column else find_column(others, "label")
    if not others or table.empty or table[label_column or others[0]].eq("").all():
        raise InputError(f"{path} holds no labels. Give an id and a label in each row.")
    if label_column is None and (source.column or len(others) != 1):
        raise InputError(
            f"{path}: cannot tell which column holds the labels. Set label_column to one of {others}."
        )
    keys, wanted = table[id_column], ids
    if keys.duplicated().any() and "slice" in obs and (slices := find_column(table.columns, "slice")):
        keys, wanted = table[slices] + "/" + keys, obs["slice"].astype(str) + "/" + ids
    pairs = pd.DataFrame({"key": keys, "label": table[label_column or others[0]]}).drop_duplicates()
    if len(twice := pairs.index[pairs["key"].duplicated()]):
        raise InputError(f"{path}, line {twice[0]}: {keys[twice[0]]} has two different labels. Keep one.")
    labels = wanted.map(pairs.set_index("key")["label"])
    if labels.isna().all():
        raise InputError(
            f"{path} shares no id with sample {sample.sample}: it has {examples(keys)} and the sample has "
            f"{examples(wanted)}. Use the sample's own ids."
        )
    if labels.isna().mean() > 0.5:
        concern(
            f"{path.name} labels only {labels.notna().sum():,} of the {len(obs):,} ids of {sample.sample}."
        )
    return labels
