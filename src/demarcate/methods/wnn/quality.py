"""Which modalities, features and cells take part, and a record of those that do not."""

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.expression import Matrix, by_blocks, library_sizes
from demarcate.errors import InputError, concern, examples, suggestion
from demarcate.io.multimodal.cells import Cells, measured
from demarcate.io.multimodal.kinds import is_control, is_hashtag
from demarcate.io.quality import FILTERS, QUALITY, failed_filters, measure_quality
from demarcate.io.ready_features import features_with_gaps
from demarcate.methods.wnn.antibodies import NEAR_BACKGROUND
from demarcate.methods.wnn.settings import WnnSettings


def screen_features(cells: Cells, settings: WnnSettings) -> list[str]:
    """Write why a feature is set aside, or "", to each `var["set_aside"]`. Returns the modalities to use."""
    asked = list(dict.fromkeys(map(cells.named, settings.modalities)))
    names = pd.Index(np.concatenate([part.var_names for part in cells.modalities.values()]))
    if unknown := [name for name in settings.exclude_features if name not in names]:
        raise InputError(f"exclude_features: there is no {unknown[0]}. {suggestion(unknown[0], names)}")
    usable = []
    for name, part in cells.modalities.items():
        reasons = np.full(part.n_vars, "", dtype=object)
        if settings.features is None:
            detected = by_blocks(_detections, part.X).sum(axis=0)
            reasons[detected < settings.min_cells] = "rare"
        is_tags = cells.kind(name) == "tags" and name not in asked and settings.drop_controls
        if is_tags:
            reasons[:] = "tag"
        elif cells.kind(name) == "protein" and settings.drop_controls:
            reasons[[is_control(antibody) for antibody in part.var_names]] = "control"
            reasons[[is_hashtag(antibody) for antibody in part.var_names]] = "tag"
        reasons[part.var_names.isin(settings.exclude_features)] = "excluded"
        part.var["set_aside"] = pd.Categorical(reasons)
        if not is_tags and (settings.features is not None or len(kept_features(part))):
            usable.append(name)
        elif not is_tags:
            concern(
                f"{name} holds nothing but hashtags, controls or features without counts, and was left out."
            )
    if lost := [name for name in asked if name not in usable] or ([] if usable else list(cells.modalities)):
        raise InputError(
            f"No feature of {examples(lost)} is left to use. Check `drop_controls` and `min_cells`."
        )
    if len(usable) == 1 and not asked:
        concern(f"There is only one modality to use, {usable[0]}, so the clusters rest on it alone.")
    return asked or usable


def _detections(block: Matrix) -> NDArray[np.floating]:
    return np.bincount(block.indices, block.data != 0, block.shape[1])[None]


def kept_features(modality: AnnData) -> NDArray[np.intp]:
    return np.flatnonzero(modality.var["set_aside"] == "")


def screen_cells(cells: Cells, used: list[str], settings: WnnSettings) -> NDArray[np.object_]:
    """Why each cell is dropped, or "". One without counts in a modality now counts as not measured there."""
    was_measured = {name: measured(part).copy() for name, part in cells.modalities.items()}
    for name, part in cells.modalities.items():
        if settings.features is None:
            totals = _magnitudes(part.X, (part.var["set_aside"] == "").to_numpy(np.float32))
            part.obs["measured"] &= (totals > 0) | (name not in used)
        elif settings.features != "X" and name in used:
            given = features_with_gaps(part, settings.features, f"{name} of one sample or more")
            part.obs["measured"] &= ~np.isnan(given).all(axis=1)
        part.obs["total_counts"] = library_sizes(part.X)
    if settings.features != "X":
        main = cells.first_of("rna") or used[0]
        quality = measure_quality(cells.modalities[main])
        quality = quality if was_measured[main].all() else quality[was_measured[main]].reindex(quality.index)
        cells.obs = cells.obs.drop(columns=list(QUALITY), errors="ignore").assign(**quality)
    reasons = failed_filters(cells.obs.filter(list(QUALITY)), settings, "The input")
    if (rna := cells.first_of("rna")) and settings.features != "X":
        totals = cells.modalities[rna].obs["total_counts"].to_numpy()
        middle, top = np.quantile(totals[reasons == ""], [0.5, 0.999]) if (reasons == "").any() else (0, 0)
        if 0 < middle < 20 and top > 100 * middle:
            concern(
                f"Half of the barcodes have at most {middle:g} RNA counts, as empty droplets do. Give the "
                "filtered matrix, or set `min_genes`."
            )
    reasons[~np.any([measured(cells.modalities[name]) for name in used], axis=0)] = "no_counts"
    return reasons


def _magnitudes(matrix: Matrix, columns: NDArray[np.float32]) -> NDArray[np.floating]:
    return by_blocks(lambda block: abs(block) @ columns, matrix)


def cell_table(cells: Cells, used: list[str], reasons: NDArray[np.object_]) -> pd.DataFrame:
    """For each sample: its cells, those dropped for each reason, and those kept without a modality."""
    columns = {"cells": True, "kept": reasons == ""}
    columns |= {f"dropped_{reason}": reasons == reason for reason in ("no_counts", *reversed(FILTERS))}
    columns |= {f"kept_without_{name}": (reasons == "") & ~measured(cells.modalities[name]) for name in used}
    samples = cells.obs["sample"].to_numpy() if "sample" in cells.obs else ""
    return pd.DataFrame({"sample": samples, **columns}).groupby("sample", sort=False).sum().reset_index()


def feature_table(cells: Cells) -> pd.DataFrame:
    """For each modality: its features, those set aside, and the dimensions that it was reduced to."""
    rows = []
    for name, part in cells.modalities.items():
        reasons = part.var["set_aside"]
        evidence = part.var.get("evidence", pd.Series(1.0, part.var_names))
        rows.append(
            {
                "modality": name,
                "kind": cells.kind(name),
                "median_counts": part.obs["total_counts"][measured(part)].median(),
                "features": part.n_vars,
                "too_rare": int((reasons == "rare").sum()),
                "used": int(part.var["used"].sum()) if "used" in part.var else 0,
                "dimensions": part.obsm["X_reduced"].shape[1] if "X_reduced" in part.obsm else 0,
                "set_aside_by_name": examples(part.var_names[~reasons.isin(["", "rare"])], 40),
                "near_background": examples(part.var_names[evidence < NEAR_BACKGROUND], 400),
            }
        )
    return pd.DataFrame(rows)
