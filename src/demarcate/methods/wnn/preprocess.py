"""From counts to an embedding for each modality."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.batch import harmonise
from demarcate.core.expression import Matrix, by_blocks, value_kind, variable_genes
from demarcate.core.parallel import in_threads
from demarcate.core.pca import fit_pca
from demarcate.core.rows import rows_to_fit
from demarcate.errors import InputError, concern
from demarcate.io.batches import batches_to_correct
from demarcate.io.multimodal.cells import Cells, measured, spread
from demarcate.io.multimodal.kinds import Kind
from demarcate.io.quality import QUALITY
from demarcate.io.ready_features import features_with_gaps
from demarcate.io.understood import absent_rows
from demarcate.methods.wnn import quality
from demarcate.methods.wnn.antibodies import evidence
from demarcate.methods.wnn.bad_cells import DOUBLET_COLUMN, QUALITY_COLUMN, Projection, judge_cells, marks_of
from demarcate.methods.wnn.lsi import latent_semantic_index
from demarcate.methods.wnn.normalise import normalised
from demarcate.methods.wnn.settings import FEWEST_CELLS, WnnSettings

CLIP = 10
MOST_CELLS_FITTED = 100_000
_SMALL_PANEL = 4


@dataclass(frozen=True)
class Prepared:
    cells: Cells
    """Those kept. A modality in use has `obsm["X_reduced"]`, NaN where not measured, and `var["used"]`."""
    kept: NDArray[np.bool_]
    cell_table: pd.DataFrame
    corrected_batches: int
    left_out: pd.DataFrame
    """The `absent_rows`."""

    def overview(self) -> dict[str, Any]:
        """What tables, figures and the methods text need, so that they do not load the counts."""
        obs, parts = self.cells.obs, self.cells.modalities
        return {
            "obs": obs.filter(["sample", "id", "patient", "batch", *QUALITY]).reset_index(drop=True),
            "marks": marks_of(obs).reset_index(drop=True),
            "left_out": self.left_out,
            "totals": {name: part.obs["total_counts"].to_numpy() for name, part in parts.items()},
            "qc_cells": self.cell_table,
            "qc_features": quality.feature_table(self.cells),
            "corrected_batches": self.corrected_batches,
        }


def embeddings_of(cells: Cells) -> dict[str, NDArray[np.floating]]:
    return {
        name: part.obsm["X_reduced"] for name, part in cells.modalities.items() if "X_reduced" in part.obsm
    }


def prepare(cells: Cells, settings: WnnSettings, seed: int) -> Prepared:
    used = quality.screen_features(cells, settings)
    reasons = quality.screen_cells(cells, used, settings)
    table, kept = quality.cell_table(cells, used, reasons), reasons == ""
    for name in used:
        if (count := (kept & measured(cells.modalities[name])).sum()) < FEWEST_CELLS:
            raise InputError(
                f"Only {count} of {len(kept):,} cells have {name} and pass the filters; at least "
                f"{FEWEST_CELLS} are needed. Give more, or check `modalities` and the filters."
            )
        if (count := kept.sum() - count) > 0.05 * kept.sum():
            concern(f"{count:,} of {kept.sum():,} cells lack {name}. Their other modalities place them.")
    if kept.mean() < 0.95:
        concern(f"{(~kept).sum():,} of {len(kept):,} cells were dropped; the table of cells says why.")
    cells, absent = cells.subset(kept), absent_rows(cells.obs, reasons)
    batches = _batches(cells.obs, settings.batch_correction)
    projections: dict[str, Projection] = {}
    for name, part in cells.modalities.items():
        rows = measured(part)
        if name not in used:
            part.obsm.pop("X_reduced", None)
            continue
        if settings.features is None:
            embedding, project = _reduce(part, name, cells.kind(name), batches, settings, seed)
            projections |= {name: project} if project else {}
        else:
            embedding = features_with_gaps(part, settings.features, name)[rows]
            if not np.isfinite(embedding).all() or not np.ptp(embedding, axis=0).any():
                raise InputError(f"features: {settings.features} of {name} is constant or has gaps. Mend it.")
        part.obsm["X_reduced"] = spread(embedding, rows)
    cells.obs = cells.obs.drop(columns=[QUALITY_COLUMN, DOUBLET_COLUMN], errors="ignore")
    if settings.mark_bad_cells:
        cells.obs = cells.obs.join(judge_cells(cells, projections, seed))
    if batches is not None:
        _correct(cells, batches, seed)
    return Prepared(cells, kept, table, 0 if batches is None else len(np.unique(batches)), absent)


def _correct(cells: Cells, batches: NDArray[np.int32], seed: int) -> None:
    def corrected(name: str) -> NDArray[np.float32]:
        rows = measured(part := cells.modalities[name])
        return spread(harmonise(part.obsm["X_reduced"][rows], batches[rows], seed=seed), rows)

    names = list(embeddings_of(cells))
    for name, embedding in zip(names, in_threads(corrected, names, "Batch correction"), strict=True):
        cells.modalities[name].obsm["X_reduced"] = embedding


def _batches(obs: pd.DataFrame, mode: str) -> NDArray[np.int32] | None:
    # Samples that nobody called batches may as well be different tissues.
    is_given = "batch" in obs and obs["batch"].nunique() > 1
    facts = obs[obs.columns.intersection(["sample", "batch"])]
    return batches_to_correct(AnnData(obs=facts), mode if is_given or mode == "always" else "never")


def _reduce(
    part: AnnData, name: str, kind: Kind, batches: NDArray[np.int32] | None, settings: WnnSettings, seed: int
) -> tuple[NDArray[np.float32], Projection | None]:
    """The embedding of the measured cells and, if sums of its values make sense, the way to embed more."""
    rows, columns = np.flatnonzero(measured(part)), quality.kept_features(part)
    if kind == "atac":
        part.var["used"] = np.isin(np.arange(part.n_vars), columns)
        return latent_semantic_index(part.X[rows][:, columns], settings.atac_dims, seed), None
    drawn = rows[rows_to_fit(len(rows), np.random.default_rng(seed), MOST_CELLS_FITTED)]
    counts = part.X[drawn]
    if kind == "rna":
        among = counts if len(columns) == part.n_vars else counts[:, columns]
        within = None if batches is None else batches[drawn]
        columns = columns[variable_genes(among, settings.n_genes, batches=within)]
    part.var["used"] = np.isin(np.arange(part.n_vars), columns)
    if not len(columns):
        raise InputError(f"All cells have the same counts of {name}. Leave it out of `modalities`.")
    # Seurat keeps one component fewer than there are antibodies, which leaves too little of a small panel.
    most = len(columns) - (len(columns) > _SMALL_PANEL)
    dimensions = settings.rna_dims if kind == "rna" else min(settings.protein_dims, most)
    importance = None
    if kind == "protein" and settings.weigh_antibodies:
        importance = evidence(counts[:, columns], seed)
        part.var["evidence"] = spread(importance, part.var["used"].to_numpy())
    values, held = normalised(counts, kind, columns), value_kind(counts)
    pca = fit_pca(values, dimensions, clip=CLIP, importance=importance, seed=seed)

    def project(block: Matrix) -> NDArray[np.float32]:
        is_final = held in ("log", "scaled")
        return pca.project(block[:, columns] if is_final else normalised(block, kind, columns))

    embedding = pca.project(values) if len(drawn) == len(rows) else by_blocks(project, part.X)[rows]
    return embedding, project if held == "counts" and kind != "tags" else None
