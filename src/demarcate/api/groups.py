"""Naming, dividing and judging the domains or clusters in an AnnData or a MuData."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from anndata import AnnData
from mudata import MuData

from demarcate.analysis.domains.naming import relabelled_tables
from demarcate.analysis.groups.labels import groups_in, label_groups
from demarcate.analysis.groups.quality import quality_by_group
from demarcate.api.parameters import with_checks, with_settings
from demarcate.core.group_settings import FilterSettings, GroupSettings
from demarcate.errors import InputError, suggestion
from demarcate.io.counts.choice import with_counts
from demarcate.io.counts.matrix import only_genes
from demarcate.io.multimodal import door as multimodal
from demarcate.io.multimodal.cells import genes_of
from demarcate.io.quality import QUALITY, measure_quality
from demarcate.io.spatial.door import understand
from demarcate.io.understood import Understood, copy_of


@with_settings(GroupSettings, without=[*FilterSettings.model_fields, "alternatives", "genes", "cell_types"])
def annotate(
    data: AnnData | MuData,
    key: str,
    *,
    use_rep: str | None = None,
    seed: int = 0,
    copy: bool = False,
    settings: GroupSettings,
) -> Any:
    """Name, merge and divide the groups in `obs[key]`, without clustering again.

    Each call starts from the numbers, so it replaces the names of the call before. `use_rep` is the key of
    `obsm` to divide by, if the groups were not found by Demarcate. With `copy`, a copy gains the results
    and is returned.

    Writes:

    - `obs[key]`, the labels, and `obs["<key>_number"]`, the numbers as they were found;
    - `obs["<key>_caution"]`, which says why a group is doubtful, if any is;
    - `uns["<key>_colors"]` for scanpy, and `uns["<key>_groups"]` with the tables `quality` and
      `alternatives`, and the `code` that `names_for` takes.
    """
    groups_in(data.obs, key)
    earlier = data.uns.get(f"{key}_groups", {})
    embedding = use_rep or earlier.get("embedding", "")
    if settings.subcluster and embedding not in data.obsm:
        raise InputError(f"`subcluster` needs an embedding as `use_rep`. {suggestion(embedding, data.obsm)}")
    given = understand(data, like=key) if f"{key}_input" in data.uns else None
    data = data if not copy else copy_of(data) if isinstance(data, AnnData) else data.copy()
    source = f"{key}_number" if f"{key}_number" in data.obs else key
    rows, joint = with_quality(data, given), bool(earlier.get("joint", True))
    label_groups(data, key, settings, embedding=embedding, source=source, rows=rows, joint=joint, seed=seed)
    if given is not None:
        _relabel_tables(given, data, key, seed)
    return data if copy else None


@with_checks
def quality(data: AnnData | MuData, key: str) -> pd.DataFrame:
    """The quality of each group in `obs[key]`, as in the workflow's quality.tsv.

    The columns are the group, n, median_counts, median_genes, mito_share and control_share as far as the
    counts tell them, the main patient or else sample with its share, and `caution`. That names what sets a
    doubtful group apart: poor quality, or a single patient.
    """
    return quality_by_group(with_quality(data), groups_in(data.obs, key)).rename(columns={"group": key})


def with_quality(data: Any, given: Understood | None = None) -> pd.DataFrame:
    """`obs` with the columns of `QUALITY`, which are measured now unless a method has left them there."""
    obs = data.obs if given is None else given.whole.obs
    if obs.columns.isin(list(QUALITY)).any():
        return obs
    if not isinstance(data, AnnData):
        counts = genes_of(multimodal.understand(data))
    elif data.X is None and not data.layers:
        return obs
    else:
        counts = only_genes(with_counts(data, None, "The AnnData", keep_layers=False))
    return obs.assign(**{name: column.array for name, column in measure_quality(counts).items()})


def store_domains(
    given: Understood,
    target: AnnData,
    key: str,
    settings: Any,
    seed: int,
    columns: Mapping[str, Any],
    obsm: Mapping[str, Any],
    learned: Mapping[str, Any],
) -> None:
    """Write a method's results in place of an earlier call's. `columns` are named as in the workflow."""
    obs = {key + f"_{name}".removeprefix("_domain"): column for name, column in columns.items()}
    given.store(target, key, obs=obs, obsm=obsm)
    for name, column in given.whole.obs.filter(list(QUALITY)).items():
        target.obs[name] = column.array
    target.uns[key] = {"settings": settings.model_dump_json(), "seed": seed, **learned}
    rows = given.whole.obs
    label_groups(target, key, settings, embedding=f"X_{key}", rows=rows, joint=settings.joint, seed=seed)
    if f"{key}_number" in target.obs:
        _relabel_tables(given, target, key, seed)


def _relabel_tables(given: Understood, target: AnnData, key: str, seed: int) -> None:
    if "tree" in (tables := target.uns.get(key, {})):
        obs = target.obs[held := target.obs[key].notna().to_numpy()]
        cells = AnnData(obs=given.whole.obs[held], obsm={"spatial": given.whole.obsm["spatial"][held]})
        cells.uns = given.whole.uns
        columns = obs[key].array, obs.get(f"{key}_number", obs[key]).array, obs[f"{key}_state"].array
        tables.update(relabelled_tables(tables, cells, *columns, seed=seed))
