"""Clusters of cells on the page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.analysis.groups.labels import colours_of
from demarcate.analysis.metrics import overall
from demarcate.analysis.partitions import contingency
from demarcate.core.names import natural_order
from demarcate.plot.cells import depth_figure, weights_figure
from demarcate.plot.confusion import confusion_figure
from demarcate.plot.markers import marker_figure
from demarcate.plot.panels import Places
from demarcate.plot.umap import umap_by_label, umap_by_values
from demarcate.report.methods.findings import describe_markers
from demarcate.report.sections.cell_headlines import clusters_headline
from demarcate.report.sections.explore import chosen_layers, explore_cells, marker_layers
from demarcate.report.sections.findings import list_markers
from demarcate.report.sections.groups import doubts, show_groups
from demarcate.report.summary import Summary
from demarcate.report.viewers.points import Layer

Layout = NDArray[np.float32]
_QUALITY_COLOURS = {"good": "#bbbbbb", "damaged": "#000000", "doublet": "#d55e00"}


def show_clusters(
    summary: Summary,
    found: AnnData,
    metrics: pd.DataFrame,
    analysed: dict[str, Any],
    genes: pd.DataFrame | None,
) -> None:
    """`found` has each cell's cluster, weights and truth; `analysed` the layout, tables and markers."""
    layout, tables, scores = analysed["layout"], analysed["tables"], overall(metrics)
    obs, colour_of = found.obs, colours_of(found, "cluster")
    names = tables["modalities"]["modality"].tolist()
    summary.headline = clusters_headline(obs, names)
    summary.key_metrics = [name for name in ("ARI", "NMI", "purity", "n_clusters") if name in scores]
    figure = umap_by_label(layout, obs["cluster"], "Cluster", colour_of)
    summary.figure("clusters", figure, "The clusters on a UMAP.", lead=True)
    markers = marker_layers(analysed["markers"], len(obs))
    explore_cells(
        summary, obs, layout, Layer("Cluster", obs["cluster"], colour_of), *chosen_layers(genes), *markers
    )
    if "purity" in scores:
        figure = umap_by_label(layout, obs["truth"], "Your labels", kind="truth")
        summary.figure("labels", figure, "The true labels; grey is not scored.")
        _show_agreement(summary, obs, scores)
    summary.table("clusters", tables["clusters"], "Each cluster's cells and mean weights.")
    if "quality" in obs and obs["quality"].nunique() > 1:
        figure = umap_by_label(layout, obs["quality"], "Quality", _QUALITY_COLOURS)
        summary.figure("bad_cells", figure, "Damaged cells and doublets, which no reference takes.", qc=True)
    if "hashtag" in obs:
        figure = umap_by_label(layout, obs["hashtag"], "Hashtag", kind="sample")
        summary.figure(
            "hashtags", figure, "Each cell's hashtag. A doublet has several, a negative none.", qc=True
        )
    if len(names) > 1:
        weights = obs[[f"weight_{name}" for name in names]].set_axis(names, axis=1)
        _show_weights(summary, weights, obs["cluster"], layout, tables["modalities"])
    for number, (name, one) in enumerate(analysed["markers"].items(), 1):
        figure = marker_figure(
            one["markers"], one["values"], one["groups"]["group"], one["features"], "Cluster"
        )
        summary.figure(f"markers_{number}", figure, f"The best markers of each cluster in {name}.")
    list_markers(summary, tables, "cluster", tables["clusters"]["cluster"].astype(str))
    show_groups(summary, found, "cluster", Places(layout), genes, tables["cell_types"])
    summary.headline += doubts(found, "cluster", "cells")


def show_external_clusters(
    summary: Summary,
    found: AnnData,
    metrics: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    genes: pd.DataFrame | None,
) -> None:
    obs = found.obs
    scores, covered = overall(metrics), obs.loc[obs["cluster"].notna(), ["sample", "id", "cluster"]]
    summary.headline = f"The other tool puts {len(covered):,} cells into {scores['n_clusters']:.0f} clusters."
    summary.key_metrics = [name for name in ("ARI", "NMI", "n_clusters", "coverage") if name in scores]
    _show_agreement(summary, obs, scores)
    list_markers(summary, tables, "cluster", natural_order(covered["cluster"].unique()))
    if len(tables["markers"]):
        describe_markers(summary, "cluster")
    show_groups(summary, found, "cluster", None, genes, tables["cell_types"])
    summary.headline += doubts(found, "cluster", "cells")
    summary.table("cells", covered, "Each cell's cluster.", shown=covered.head(5))


def _show_agreement(summary: Summary, obs: pd.DataFrame, scores: pd.Series) -> None:
    if not (table := contingency(obs["truth"], obs["cluster"])).empty:
        figure = confusion_figure(table, "Cluster")
        summary.figure("confusion", figure, "The true labels against the clusters.")
        agreement = f"at {scores['ARI']:.2f} (ARI: 0 is chance, 1 is identical)"
        if "purity" in scores:
            agreement += f", and {scores['purity']:.1%} of a cell's nearest neighbours share its label"
        summary.headline += f" The clusters agree with your labels {agreement}."


def _show_weights(
    summary: Summary, weights: pd.DataFrame, clusters: pd.Series, layout: Layout, trust: pd.DataFrame
) -> None:
    figure = weights_figure(weights.groupby(clusters, observed=True).mean())
    summary.figure("weights", figure, "The modality weights by cluster.")
    figure = umap_by_values(layout, dict(weights.add_prefix("Weight of ").items()), limits=(0, 1))
    summary.figure("weights_umap", figure, "Each cell's modality weights.")
    lowered = " A trust below 1 lowered it, for want of agreement with the others." * ("trust" in trust)
    summary.table("modalities", trust, f"Each modality's mean weight.{lowered}")


def show_quality(summary: Summary, overview: Mapping[str, Any], layout: Layout) -> None:
    """`overview` is that of the prepared cells."""
    summary.table("qc_cells", overview["qc_cells"], "The cells that were kept and dropped.", qc=True)
    summary.table(
        "qc_features", overview["qc_features"], "The features that were used and set aside.", qc=True
    )
    obs = overview["obs"]
    if totals := {name: one for name, one in overview["totals"].items() if one.min() >= 0 and one.any()}:
        figure = depth_figure(totals, pd.Categorical(obs["sample"]))
        summary.figure("depth", figure, "Counts a cell: quartiles, and 5% to 95%.", qc=True)
    for column in ("sample", "batch"):
        if obs[column].nunique() > 1:
            figure = umap_by_label(layout, obs[column], column.capitalize(), kind="sample")
            summary.figure(f"umap_{column}", figure, f"The UMAP by {column}.", qc=True)
