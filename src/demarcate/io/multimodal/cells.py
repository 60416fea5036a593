"""Cells with several modalities, all in one order of rows."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from mudata import MuData
from numpy.typing import NDArray
from scipy import sparse

from demarcate.errors import InputError, examples, suggestion
from demarcate.io.counts.choice import COUNTS_KEY
from demarcate.io.counts.matrix import as_csr, mention_unused, unique_names
from demarcate.io.counts.packed import PackedCounts
from demarcate.io.counts.scverse import read_h5mu
from demarcate.io.multimodal.kinds import MODALITY_OF_FEATURE_TYPE, Kind, kind_in_name, kind_of
from demarcate.io.obs import as_text
from demarcate.io.tables import find_column, plain_name


@dataclass
class Cells:
    obs: pd.DataFrame
    modalities: dict[str, AnnData]
    """Each has a row for every cell, in CSR or packed. Unless `obs["measured"]`, X is empty and obsm NaN."""

    def kind(self, name: str) -> Kind:
        return kind_of(name, self.modalities[name].var_names)

    def first_of(self, kind: Kind) -> str | None:
        return next((name for name in self.modalities if self.kind(name) == kind), None)

    def named(self, asked: str) -> str:
        """The modality of that name, or else the first of the kind that it spells."""
        kind = kind_in_name(asked)
        if name := find_column(self.modalities, asked) or (kind and self.first_of(kind)):
            return name
        raise InputError(f"The input has no modality {asked}. {suggestion(asked, self.modalities)}")

    def subset(self, keep: NDArray[np.bool_]) -> "Cells":
        if keep.all():
            return self
        parts = {name: select(part, rows=keep) for name, part in self.modalities.items()}
        return Cells(self.obs[keep], {name: part for name, part in parts.items() if measured(part).any()})

    def to_mudata(self) -> MuData:
        with _quietly():
            data = MuData(self.modalities)
            data.obs = self.obs.copy()
            return data


def genes_of(cells: Cells) -> AnnData:
    """RNA, or without it the first modality."""
    return cells.modalities[cells.first_of("rna") or next(iter(cells.modalities))]


def measured(modality: AnnData) -> NDArray[np.bool_]:
    return modality.obs["measured"].to_numpy()


def select(
    part: AnnData, rows: NDArray[np.bool_] | None = None, columns: NDArray[np.bool_] | None = None
) -> AnnData:
    """Some `rows` as a copy, or some `columns` as a view. Packed counts stay packed."""
    if not isinstance(part.X, PackedCounts):
        return part[:, columns] if rows is None else part[rows].copy()
    if columns is None:
        chosen, counts = _without_counts(part)[rows], part.X.taken(np.flatnonzero(np.asarray(rows)))
    else:
        chosen, counts = _without_counts(part)[:, columns], part.X.of_columns(np.flatnonzero(columns))
    return AnnData(
        counts, obs=chosen.obs.copy(), var=chosen.var.copy(), obsm=chosen.obsm.copy(), uns=part.uns
    )


def _without_counts(part: AnnData) -> AnnData:
    return AnnData(obs=part.obs, var=part.var, obsm=dict(part.obsm), uns=part.uns)


def spread(values: NDArray, rows: NDArray[np.bool_], otherwise: float = np.nan) -> NDArray:
    """The values of some `rows` as an array of all."""
    full = np.full((len(rows), *values.shape[1:]), otherwise, values.dtype)
    full[rows] = values
    return full


def joined(parts: Mapping[str, AnnData], obs: pd.DataFrame, source: Path) -> Cells:
    """Put each part in the order of `obs`, which also gets their columns. RNA comes first."""
    obs, aligned = obs.copy(), {}
    for name, part in parts.items():
        for names in (obs.index, part.obs_names):
            if names.has_duplicates:
                twice = examples(names[names.duplicated()])
                raise InputError(f"{source}: the cell ids {twice} occur twice. Give each cell its own id.")
        aligned[name] = _aligned(part, obs.index, source)
        for column in part.obs.columns.drop(["measured"], errors="ignore"):
            values = part.obs[column].reindex(obs.index)
            if column in obs and obs[column].isna().any():
                values = obs[column].astype(object).fillna(values.astype(object))
            if column not in obs or obs[column].isna().any():
                obs[column] = values
            # mudata copies a modality's columns under its name, which would keep withheld labels in sight.
            obs = obs.drop(columns=f"{name}:{column}", errors="ignore")
    for column in obs.columns[obs.dtypes == "object"]:
        # Gaps turn a column of booleans or of mixed categories into objects, which HDF5 cannot hold.
        obs[column] = as_text(obs[column]).where(obs[column].notna()).cat.remove_unused_categories()
    order = sorted(aligned, key=lambda name: kind_of(name, aligned[name].var_names) != "rna")
    return Cells(obs, {name: aligned[name] for name in order})


def _aligned(part: AnnData, ids: pd.Index, source: Path) -> AnnData:
    rows = part.obs_names.get_indexer(ids)
    found = rows >= 0
    given = part.X  # Of a view, every look is a copy.
    matrix = as_csr(sparse.csr_matrix(part.shape) if given is None else given, source)
    if isinstance(matrix, PackedCounts):
        matrix = matrix.taken(rows)
    elif not np.array_equal(rows, np.arange(part.n_obs)):
        matrix = matrix[rows[found]]
        starts = matrix.indptr[np.r_[0, np.cumsum(found)]]
        matrix = sparse.csr_matrix((matrix.data, matrix.indices, starts), (len(ids), part.n_vars))
    var = part.var[part.var.columns.intersection(["gene_ids", "feature_types"])]
    obs = pd.DataFrame({"measured": found}, index=ids)
    uns = {key: part.uns[key] for key in (COUNTS_KEY,) if key in part.uns}
    result = AnnData(matrix, obs=obs, var=var.set_axis(unique_names(var.index)), uns=uns)
    for key, values in part.obsm.items():
        if not sparse.issparse(values) and (array := np.asarray(values)).dtype.kind in "fiu" and found.any():
            array = array.reshape(len(array), -1)[rows].astype(np.promote_types(array.dtype, np.float32))
            result.obsm[key] = np.where(found[:, None], array, np.nan)
    return result


def split_by_feature_type(adata: AnnData, otherwise: str = "rna") -> dict[str, AnnData]:
    """The modalities of one matrix. Antibodies in obsm, where scvi-tools keeps them, count too."""
    parts = {otherwise: adata}
    if column := find_column(adata.var.columns, "feature_types", "feature_type"):
        types = adata.var[column].astype(str)
        names = types.map(lambda kind: MODALITY_OF_FEATURE_TYPE.get(kind, plain_name(kind)))
        # cellxgene's feature_type is the biotype, and Xenium's other types are its controls.
        known = types.isin(MODALITY_OF_FEATURE_TYPE) | names.isin(["custom", "gex", "adt", "atac"])
        if known.any():
            mention_unused(types[~known])
            parts = {
                name: select(adata, columns=(names == name).to_numpy()) for name in names[known].unique()
            }
    key = find_column(adata.obsm, "protein_expression", "protein_counts")
    if key and "prot" not in parts and isinstance(table := adata.obsm[key], pd.DataFrame):
        parts["prot"] = AnnData(table.rename(columns=str))
    return parts


def write_cells(data: MuData, path: Path, provenance: Mapping[str, Any]) -> None:
    data.uns["demarcate"] = json.dumps(provenance)
    packed = {name: part.X for name, part in data.mod.items() if isinstance(part.X, PackedCounts)}
    for name in packed:
        data.mod[name].X = None
    with _quietly():
        data.write_h5mu(path)
    with h5py.File(path, "a") as file:
        for name, counts in packed.items():
            file["mod"][name].pop("X", None)
            counts.write(file["mod"][name].create_group("X"))
            data.mod[name].X = counts


def load_cells(path: Path) -> Cells:
    """What `write_cells` wrote."""
    modalities, obs = read_h5mu(path)
    return Cells(obs, modalities)


@contextmanager
def _quietly() -> Iterator[None]:
    # A gene and its protein may well share a name.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="mudata")
        warnings.filterwarnings("ignore", ".*names are not unique")
        yield
