"""Cells with a domain or cluster each, whichever method found them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from anndata import AnnData, read_h5ad

from demarcate.analysis.domains.result import DomainResult
from demarcate.analysis.groups.content import cell_types_in
from demarcate.analysis.groups.quality import cautions_of
from demarcate.core.names import natural_order
from demarcate.errors import InputError, suggestion
from demarcate.io.bundle import read_bundle
from demarcate.io.multimodal.cells import genes_of
from demarcate.io.multimodal.read import read_cells
from demarcate.io.multimodal.stack import stack_cells
from demarcate.io.obs import as_text
from demarcate.io.sample import Sample
from demarcate.io.spatial.domain_files import read_with_domains
from demarcate.io.tables import find_column


@dataclass(frozen=True)
class Grouped:
    obs: pd.DataFrame
    """With `patient`, which is "" where it is not known."""
    groups: pd.Categorical
    group_name: str = "domain"
    expression: AnnData | None = None
    states: pd.Categorical | None = None
    """Cell types or states. Their shares are the baseline for those of the groups."""
    is_joint: bool = True

    @classmethod
    def of_domains(cls, adata: AnnData, groups: pd.Categorical) -> Self:
        states = adata.obs["mender_state"].array if "mender_state" in adata.obs else None
        return cls(adata.obs, groups, "domain", adata, states, len(DomainResult(adata).scopes) == 1)

    def cautions(self) -> pd.DataFrame:
        """For `with_cautions`."""
        return cautions_of(self.groups, self.obs.get(f"{self.group_name}_caution"), self.group_name)

    def has(self, name: str) -> bool:
        return find_column(self.obs.columns, name) is not None

    def column(self, name: str, purpose: str) -> pd.Series:
        if (found := find_column(self.obs.columns, name)) is None:
            raise InputError(
                f"`{purpose}` has {name}, which is a column of neither the sample sheet nor the input. "
                f"{suggestion(name, self.obs.columns)}"
            )
        return self.obs[found]

    def with_cell_types(self, column: str | None) -> Self:
        """The column, if there is one, in place of MENDER's states."""
        return self if column is None else replace(self, states=cell_types_in(self.obs, column))

    def with_metadata(self, metadata: pd.DataFrame) -> Self:
        """`metadata` are by patient."""
        patients = as_text(self.obs["patient"])
        rows = metadata.reindex(patients.cat.categories).iloc[patients.cat.codes]
        return replace(self, obs=pd.concat([self.obs, rows.set_axis(self.obs.index)], axis=1))


def read_grouped(samples: Sequence[Sample], found: Path, others: Mapping[str, Path]) -> Grouped:
    """`found` is the h5ad of domains or the bundle of clusters. `others` are another tool's files."""
    if found.suffix == ".h5ad":
        adata = read_with_domains(samples, read_h5ad(found))[0]
        return Grouped.of_domains(adata, adata.obs["domain"].array)
    cells, labelled = (
        stack_cells(map(read_cells, samples)),
        read_bundle(found, "cells")["cells"],
    )
    theirs, ours = (
        pd.MultiIndex.from_frame(one[["sample", "id"]].astype(str)) for one in (labelled, cells.obs)
    )
    clusters = pd.Categorical(labelled["cluster"])
    if others:
        clusters = clusters.reorder_categories(natural_order(clusters.categories))
    codes = np.append(clusters.codes, -1)[theirs.get_indexer(ours)]
    groups = pd.Categorical.from_codes(codes, clusters.categories)
    if "cluster_caution" in labelled:
        cells.obs["cluster_caution"] = labelled["cluster_caution"].array.take(
            theirs.get_indexer(ours), allow_fill=True
        )
    return Grouped(cells.obs, groups, "cluster", genes_of(cells), is_joint=len(set(others.values())) < 2)
