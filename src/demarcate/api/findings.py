"""What follows from domains or clusters, whichever method or tool found them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from anndata import AnnData
from mudata import MuData

from demarcate.analysis.cell_markers import cluster_markers
from demarcate.analysis.conditions.compare import Comparison, compare_conditions
from demarcate.analysis.conditions.design import CannotAnswer
from demarcate.analysis.domains.contacts import domain_borders, slice_graphs, spatially_variable
from demarcate.analysis.domains.result import DomainResult
from demarcate.analysis.domains.tables import domain_markers
from demarcate.analysis.grouped import Grouped
from demarcate.analysis.groups.quality import with_cautions
from demarcate.analysis.markers import pair_markers
from demarcate.analysis.prognosis import Prognosis, prognosis
from demarcate.api.parameters import with_checks
from demarcate.core.finding_settings import FindingSettings
from demarcate.core.names import natural_order
from demarcate.errors import InputError, suggestion
from demarcate.io.clinical.patients import Patients
from demarcate.io.clinical.read import Table, read_given
from demarcate.io.multimodal import door as multimodal
from demarcate.io.multimodal.cells import Cells, genes_of
from demarcate.io.obs import as_text
from demarcate.io.spatial import door as spatial

Names = str | Sequence[str]
MOST_GROUPS = 1000


@with_checks
def markers(
    data: AnnData | MuData,
    key: str,
    *,
    versus: Sequence[object] = (),
    layer: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The markers of each group in `obs[key]`, best first, as in markers.tsv. A group may have none.

    With `versus`, such as `["1", "2"]` or a list of such pairs, each group is compared with the other of its
    pair, and not with the rest. `seed` draws the rows that are tested, if there are over 50,000.
    """
    pairs = FindingSettings.checked({"versus": versus}, "demarcate.markers").versus
    cells, groups = _understood(data, key, layer=layer)
    if isinstance(cells, AnnData):
        kind, markers_of = "domain", partial(domain_markers, DomainResult(_with_genes(cells)), seed=seed)
    else:
        kind, markers_of = "cluster", partial(cluster_markers, cells, seed=seed)
    table = pair_markers(markers_of, groups, pairs, kind) if pairs else markers_of(groups)
    return _marked(table, data, key, kind)


@with_checks
def borders(
    adata: AnnData, key: str, *, library_key: str | None = None, spatial_key: str | None = None, seed: int = 0
) -> pd.DataFrame:
    """Which domains of `obs[key]` border each other, as in borders.tsv. With z above 3, two are neighbours.

    `seed` draws the cells that are counted, if there are over a million.
    """
    result = DomainResult(_domains(adata, key, library_key=library_key, spatial_key=spatial_key))
    return _marked(domain_borders(result, slice_graphs(result, seed)), adata, key, "domain")


@with_checks
def spatial_genes(
    adata: AnnData,
    *,
    layer: str | None = None,
    library_key: str | None = None,
    spatial_key: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Every gene's Moran's I within slices, and its p-value, by falling I, as in spatial_genes.tsv.

    `seed` draws the cells that are used, if there are over a million.
    """
    cells = spatial.understand(adata, layer=layer, library_key=library_key, spatial_key=spatial_key).adata
    return spatially_variable(result := DomainResult(_with_genes(cells)), slice_graphs(result, seed))


@with_checks
def compare(
    data: AnnData | MuData,
    key: str,
    by: Names = "condition",
    *,
    covariates: Names = (),
    control: Names = (),
    patient_key: str | None = None,
    cell_types: str | None = None,
    layer: str | None = None,
    seed: int = 0,
) -> Comparison:
    """Test the shares of the groups in `obs[key]`, and the genes within each, against the columns `by`.

    The patient, in `obs["patient"]` or `obs[patient_key]`, is the unit. Patients who have several values
    of a variable are compared with themselves. The tests allow for the columns `covariates`, and `control`
    is the value that the others are compared with. The shares of the column `cell_types`, or else of
    MENDER's states, are a baseline for prediction.

    The result has the tables `proportions`, `tests`, `differential`, `scores` and `predictions`, the AnnData
    `pseudobulk`, and in `unanswered` the reason for each variable that these patients cannot answer.
    """
    asked = FindingSettings.checked(
        {"compare": by, "covariates": covariates, "control": control}, "demarcate.compare"
    )
    cells = _grouped(data, key, patient_key, cell_types, layer)
    found = compare_conditions(
        cells, asked.compare, covariates=asked.covariates, control=asked.control, seed=seed
    )
    marked = {
        name: _marked(getattr(found, name), data, key, cells.group_name) for name in ("tests", "differential")
    }
    return replace(found, **marked)


@with_checks
def survival(
    data: AnnData | MuData,
    key: str,
    clinical: Table,
    *,
    covariates: Names = (),
    patient_key: str | None = None,
    cell_types: str | None = None,
    seed: int = 0,
) -> Prognosis:
    """Relate the shares of the groups in `obs[key]` to the patients' survival.

    `clinical` is a DataFrame, a path, or the config's `clinical` block. `covariates` are columns of `obs` or
    of that table. The result has the tables `hazards` and `concordance`; the second also scores the
    covariates, or else age, and the shares of the column `cell_types`, or else of MENDER's states.
    """
    names = FindingSettings.checked({"covariates": covariates}, "demarcate.survival").covariates
    cells = _grouped(data, key, patient_key, cell_types)
    wanted = [name for name in dict.fromkeys(names) if not cells.has(name)]
    patients = Patients.of(read_given(clinical, [], wanted))
    try:
        found = prognosis(cells.with_metadata(patients.metadata[wanted]), patients, names, seed)
    except CannotAnswer as reason:
        raise InputError(f"These patients cannot show what bears on survival: {reason}.") from None
    return replace(found, hazards=_marked(found.hazards, data, key, cells.group_name))


def _groups(obs: pd.DataFrame, key: str) -> pd.Categorical:
    if not isinstance(key, str) or key not in obs:
        raise InputError(f"obs has no column {key}. {suggestion(str(key), map(str, obs.columns))}")
    groups = as_text(obs[key]).array
    if not (names := natural_order(groups.categories.difference([""]))) or len(names) > MOST_GROUPS:
        raise InputError(f"obs[{key!r}] has {len(names):,} groups. Give a column with 1 to {MOST_GROUPS:,}.")
    return groups.set_categories(names)


def _domains(adata: AnnData, key: str, **keywords: str | None) -> AnnData:
    """The input as the workflow has it, with the groups in `domain`."""
    given = spatial.understand(adata, **keywords, like=key)
    cells = given.adata
    cells.obs["domain"] = _groups(adata.obs, key)[given.rows]
    cells.uns["domain_groups"] = adata.uns.get(f"{key}_groups", {})
    return cells


def _marked(table: pd.DataFrame, data: AnnData | MuData, key: str, kind: str) -> pd.DataFrame:
    """With the column `caution`, if the call that found the groups gave any."""
    if f"{key}_caution" not in data.obs or "quality" not in data.uns.get(f"{key}_groups", {}):
        return table
    quality = data.uns[f"{key}_groups"]["quality"].rename(columns={key: kind})
    return with_cautions({"table": table}, quality, kind)["table"]


def _understood(
    data: AnnData | MuData, key: str, layer: str | None = None
) -> tuple[AnnData | Cells, pd.Categorical]:
    """An AnnData if the data has positions, and its rows' groups."""
    if isinstance(data, AnnData) and ("spatial" in data.obsm or f"{key}_input" in data.uns):
        cells = _domains(data, key, layer=layer)
        return cells, cells.obs["domain"].array
    cells = multimodal.understand(data, layer=layer)
    return cells, _groups(data.obs if isinstance(key, str) and key in data.obs else cells.obs, key)


def _grouped(
    data: AnnData | MuData,
    key: str,
    patient_key: str | None,
    cell_types: str | None,
    layer: str | None = None,
) -> Grouped:
    cells, groups = _understood(data, key, layer)
    if isinstance(cells, AnnData):
        grouped = Grouped.of_domains(cells, groups)
    else:
        grouped = Grouped(cells.obs, groups, "cluster", genes_of(cells))
    if not grouped.is_joint:
        raise InputError(
            f"Each slice has {key} of its own, so patients cannot be compared. Cluster them together."
        )
    if patient_key is not None:
        patients = as_text(grouped.column(patient_key, "patient_key"))
        grouped = replace(grouped, obs=grouped.obs.assign(patient=patients))
    if (grouped.obs["patient"] == "").all():
        raise InputError('obs names no patients. Fill obs["patient"], or name their column as `patient_key`.')
    return grouped.with_cell_types(cell_types)


def _with_genes(adata: AnnData) -> AnnData:
    if not adata.n_vars or adata.X is None:
        raise InputError("The AnnData has no genes. Give one with counts.")
    return adata
