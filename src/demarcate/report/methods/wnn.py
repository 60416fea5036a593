"""The methods paragraph of WNN and of mapping to its reference."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from demarcate import __version__
from demarcate.methods.wnn.settings import MappingSettings, WnnSettings
from demarcate.report.methods.citations import HARMONY, LEIDEN, UMAP
from demarcate.report.methods.findings import describe_markers
from demarcate.report.summary import Summary

_HAO = "Hao Y et al. (2021) Integrated analysis of multimodal single-cell data. Cell 184:3573–3587."
_STUART = "Stuart T et al. (2019) Comprehensive integration of single-cell data. Cell 177:1888–1902."
_WOLOCK = (
    "Wolock SL, Lopez R, Klein AM (2019) Scrublet: computational identification of cell doublets in "
    "single-cell transcriptomic data. Cell Systems 8:281–291."
)
_RECIPES = {
    "rna": "{used:,} variable genes of {modality} were log-normalised and scaled",
    "atac": "{used:,} peaks of {modality} were weighted by TF-IDF",
    "other": "{used:,} features of {modality} were taken as centred log ratios and scaled",
}


def describe_wnn(summary: Summary, settings: WnnSettings, overview: Mapping[str, Any], k: int) -> None:
    """`overview` is that of the prepared cells, and `k` their number of neighbours."""
    features, corrected_batches = overview["qc_features"], overview["corrected_batches"]
    used = features[features["dimensions"] > 0]
    if settings.features:
        summary.describe(
            f"Ready features ({settings.features}) of {' and '.join(used['modality'])} were used.", []
        )
    else:
        recipes = (
            _RECIPES.get(row["kind"], _RECIPES["other"]).format(**row)
            + f", giving {row['dimensions']} components"
            for row in used.to_dict("records")
        )
        summary.describe(f"In preprocessing, {'; '.join(recipes)}.", [])
        if settings.weigh_antibodies and (used["kind"] == "protein").any():
            summary.describe(
                "Each antibody was weighted by the agreement of two random halves of its counts.", []
            )
    _describe_marks(summary, overview["marks"])
    if corrected_batches:
        summary.describe(
            f"{corrected_batches} batches were aligned after Harmony (Korsunsky et al. 2019).",
            [HARMONY],
        )
    kind, cited = (
        ("weighted nearest neighbours (Hao et al. 2021)", [_HAO])
        if len(used) > 1
        else ("nearest neighbours", [])
    )
    summary.describe(f"Each cell's {k} {kind} were found with Demarcate {__version__}.", cited)
    if len(used) > 1 and settings.weighting == "guarded":
        summary.describe(
            "Modality weights were averaged over neighbourhoods and lowered for a modality that shares "
            "little with the most structured one, overall or around a cell, and the kernels were combined "
            "by their geometric mean.",
            [],
        )
    summary.describe(
        f"The shared-neighbour graph was clustered by Leiden (Traag et al. 2019) at resolution "
        f"{settings.resolution:g}, and clusters of under {settings.min_cluster_size} cells were joined to "
        "their neighbours. Cells were drawn by UMAP (McInnes et al. 2018).",
        [LEIDEN, UMAP],
    )
    if settings.features != "X":
        describe_markers(summary, "cluster")


def _describe_marks(summary: Summary, marks: pd.DataFrame) -> None:
    if "hashtag" in marks:
        summary.describe(
            "A cell carried a hashtag if its log count was nearer the tag's signal than its background.",
            [],
        )
    if "doublet_score" in marks and marks["doublet_score"].notna().any():
        summary.describe(
            "Within each sample, cells were marked as damaged by their mitochondrial share and genes, "
            "and as doublets by their likeness to simulated ones (Wolock et al. 2019). They were clustered "
            "with the others.",
            [_WOLOCK],
        )


def describe_mapping(summary: Summary, settings: MappingSettings, n_reference_cells: int) -> None:
    summary.describe(
        f"With Demarcate {__version__}, cells were projected onto a reference of {n_reference_cells:,} "
        f"cells (Hao et al. 2021), and took labels and proteins from up to {settings.n_anchors} nearest "
        "anchors (Stuart et al. 2019).",
        [_HAO, _STUART],
    )
    if settings.calibrate:
        summary.describe(
            "The shift that a sample's cells shared was removed first, and the anchors' votes were averaged "
            "with those of a linear classifier.",
            [],
        )
    if settings.discount_novel:
        summary.describe(
            "Scores were lowered where the genes of a pool of similar cells differed from their matches' "
            "in the reference, in a way that the sample's other cells did not share.",
            [],
        )
