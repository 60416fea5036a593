"""Transferred labels and proteins on the page."""

from collections.abc import Mapping

import pandas as pd
from anndata import AnnData

from demarcate.analysis.metrics import overall
from demarcate.analysis.partitions import contingency
from demarcate.core.group_settings import LOW_SCORE
from demarcate.errors import concern, examples
from demarcate.methods.wnn.reference import Reference
from demarcate.plot.cells import scores_figure
from demarcate.plot.confusion import confusion_figure
from demarcate.plot.style import colours
from demarcate.plot.umap import umap_by_label, umap_by_values
from demarcate.report.sections.cell_headlines import mapping_headline
from demarcate.report.sections.explore import explore_cells
from demarcate.report.summary import Summary
from demarcate.report.viewers.points import Layer

_PROTEINS_SHOWN = 6


def show_mapped(
    summary: Summary, result: AnnData, reference: Reference, tables: Mapping[str, pd.DataFrame]
) -> None:
    placed, scores = result[result.obs["label"].notna()], overall(tables["metrics"])
    obs, layout, proteins = placed.obs, placed.obsm["X_reference_umap"], placed.obsm["imputed_proteins"]
    unsure = (obs["score"] < LOW_SCORE).mean()
    summary.headline = mapping_headline(obs)
    wanted = ("accuracy", "balanced_accuracy", "mean_score", "protein_r")
    summary.key_metrics = [name for name in wanted if name in scores]
    if unsure > 0.2:
        concern(
            f"{unsure:.0%} of the cells score below {LOW_SCORE}. The reference may lack their cell types."
        )
    colour_of = colours(reference.labels.categories)
    figure = umap_by_label(layout, obs["label"], "Label", colour_of)
    summary.figure("labels", figure, "The query in the reference's UMAP, by transferred label.", lead=True)
    imputed = (Layer(f"{name} (imputed)", proteins[name]) for name in proteins.var().nlargest(30).index)
    explore_cells(summary, obs, layout, Layer("Label", obs["label"], colour_of), *imputed)
    figure = umap_by_label(reference.layout, reference.labels, "Label", colour_of)
    summary.figure("reference", figure, "The reference.")
    figure = umap_by_values(layout, {"Score": obs["score"]}, limits=(0, 1))
    summary.figure("scores", figure, "Low scores mark cells between labels, or unlike any in the reference.")
    by = "truth" if "accuracy" in scores else "label"
    if by == "truth":
        summary.headline += (
            f" The label agrees with yours in {scores['accuracy']:.1%} of the cells that you labelled."
        )
        _show_confusion(summary, result.obs, reference.labels.categories)
    figure = scores_figure(result.obs["score"].to_numpy(), result.obs[by].array, by.capitalize())
    summary.figure("scores_by_label", figure, f"Scores by {'true ' * (by == 'truth')}label.")
    if proteins.shape[1]:
        figure = umap_by_values(
            layout, dict(proteins[proteins.var().nlargest(_PROTEINS_SHOWN).index].items())
        )
        summary.figure("proteins", figure, "The most variable imputed proteins, as centred log ratios.")
    caption = "Imputed against measured protein, which the mapping never saw."
    summary.table("protein_scores", tables["protein_scores"], caption)
    caption = f"Each sample against the reference's {len(reference.gene_names):,} genes."
    summary.table("qc_samples", tables["qc_samples"], caption, qc=True)


def _show_confusion(summary: Summary, obs: pd.DataFrame, known: pd.Index) -> None:
    if len(lacking := obs["truth"].cat.categories.difference(known)):
        concern(f"The reference has no label {examples(lacking)}, so those cells count as wrongly labelled.")
    if not (table := contingency(obs["truth"], obs["label"])).empty:
        figure = confusion_figure(table, "Label")
        summary.figure("confusion", figure, "The true labels against the transferred ones.")
