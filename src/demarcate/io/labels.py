"""Labels of spots or cells, from a file or a column."""

import pandas as pd

from demarcate.errors import InputError, concern, examples
from demarcate.io.obs import as_text, required_column
from demarcate.io.sample import LabelSource, Sample
from demarcate.io.tables import find_column, read_table

ID_COLUMNS = ("id", "barcode", "barcodes", "cell_id", "cell", "spot", "spot_id")
_LABEL_COLUMNS = ("label", "labels", "domain", "cluster", "cell_type", "annotation")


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
