"""What MENDER adds to the page: nesting, cell states and transferred labels."""

from collections.abc import Mapping

import pandas as pd

from demarcate.analysis.domains.result import DomainResult
from demarcate.analysis.metrics import overall
from demarcate.analysis.partitions import contingency
from demarcate.core.group_settings import LOW_SCORE
from demarcate.io.spatial.domain_files import FIT, nested_columns
from demarcate.plot.composition import composition_figure
from demarcate.plot.confusion import confusion_figure
from demarcate.plot.domains import nested_figure
from demarcate.plot.panels import Places
from demarcate.plot.tissue_maps import label_maps, value_maps
from demarcate.report.sections.explore import explore_tissue
from demarcate.report.summary import Summary
from demarcate.report.viewers.points import Layer

Tables = Mapping[str, pd.DataFrame]
_RING_HEADERS = {"width": "Width (units of the positions)", "width_um": "Width (µm)", "n_rings": "Rings"}


def show_mender(summary: Summary, result: DomainResult, tables: Tables) -> None:
    own, obs = result.adata.uns[FIT]["tables"], result.adata.obs
    if columns := nested_columns(result.adata):
        figure = nested_figure(Places(result.xy, result.slices), result.adata, "domain", columns)
        caption = "The domains, merged step by step. Each keeps the colour of its largest part."
        summary.figure("nested", figure, caption + " Shown for the largest slice." * (len(result.slices) > 1))
    caption = f"The cell states in each domain, and in the rings around its cells.{result.first_scope_note()}"
    summary.figure(
        "composition",
        composition_figure(result.of_first_scope(own["composition"]), obs["mender_state"].cat.categories),
        caption,
    )
    shown = own["rings"].rename(columns=lambda name: _RING_HEADERS.get(name, name.capitalize()))
    summary.table("rings", own["rings"], "The rings of each slice.", shown=shown, qc=True)
    markers = tables["state_markers"]
    best = markers.groupby("state", sort=False)["gene"].agg(lambda genes: ", ".join(genes[:5]))
    summary.table(
        "state_markers",
        markers,
        "The genes that mark each cell state.",
        shown=best.rename_axis("State").reset_index(name="Markers"),
    )
    if (accuracy := overall(tables["metrics"]).get("held_out_accuracy")) is not None:
        _show_transfer(summary, obs["annotation"].array, obs["held_out_label"].array, "held_out_")
        summary.headline += (
            f" Leaving out one {_fold_unit(obs)}, the reference labels {accuracy:.0%} of cells rightly."
        )


def _fold_unit(obs: pd.DataFrame) -> str:
    return "patient" if set(obs["held_out_fold"].dropna()) <= set(obs["patient"].cat.categories) else "slice"


def show_mapping(summary: Summary, result: DomainResult, metrics: pd.DataFrame) -> None:
    obs, labels, scores = result.adata.obs, result.domains, overall(metrics)
    doubtful = (obs["score"].dropna() < LOW_SCORE).mean()
    summary.headline = (
        f"MENDER gives {obs['label'].count():,} {result.unit} {len(labels.categories)} of the reference's "
        f"labels, of which {labels.value_counts().idxmax()} is the commonest. For {doubtful:.0%} of them the "
        "label fits poorly: they lie on a border, or in tissue that the reference lacks."
    )
    figure = label_maps(result.slices, result.xy, labels, result.colours, "Label")
    summary.figure("labels", figure, "The transferred labels.", lead=True)
    explore_tissue(summary, result, Layer("Label", labels, result.colours), None)
    figure = value_maps(result.slices, result.xy, obs["score"], "Score", (0, 1))
    summary.figure(
        "scores", figure, "How well each label fits, from 0 to 1. Tissue that the reference lacks scores low."
    )
    if "accuracy" in scores:
        _show_transfer(summary, obs["truth"].array, labels)
        summary.headline += f" {scores['accuracy']:.0%} match your own labels."
    summary.key_metrics.append("mean_score")


def _show_transfer(summary: Summary, truth: pd.Categorical, found: pd.Categorical, prefix: str = "") -> None:
    summary.key_metrics += [f"{prefix}accuracy", f"{prefix}macro_F1"]
    caption = "The labels given to the cells of each true label, which the classifier had not seen."
    summary.figure(
        f"{prefix}transfer", confusion_figure(contingency(truth, found), "Transferred label"), caption
    )
