"""Tissue domains on the page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from demarcate.analysis.domains.result import DomainResult
from demarcate.analysis.domains.scores import numbers_of_domains
from demarcate.analysis.domains.tables import rows_tested
from demarcate.analysis.groups.content import gene_values
from demarcate.analysis.metrics import overall
from demarcate.core.expression import log_expression
from demarcate.errors import examples
from demarcate.io.spatial.domain_files import FIT
from demarcate.plot import domain_charts as charts
from demarcate.plot import tissue_maps as maps
from demarcate.plot.confusion import confusion_figure
from demarcate.plot.denoising import denoising_figure
from demarcate.plot.domains import truth_figure
from demarcate.plot.markers import marker_figure
from demarcate.plot.panels import Places
from demarcate.plot.umap import umap_by_label
from demarcate.report.sections.explore import explore_tissue
from demarcate.report.sections.findings import list_markers, show_neighbours
from demarcate.report.sections.groups import doubts, show_groups
from demarcate.report.sections.mender import show_mender
from demarcate.report.sections.structure import structure_note
from demarcate.report.summary import Summary
from demarcate.report.viewers.points import Layer

Tables = Mapping[str, pd.DataFrame]
_TITLES = {"stconvm": "STConVM", "leiden": "Leiden", "mender": "MENDER", "external": "The other tool"}
_SLICE_HEADERS = {
    "um_per_unit": "µm a unit",
    "median_total": "Median counts",
    "median_genes": "Median genes",
    "empty": "Without counts",
}
_MATCHES = {0.8: "closely", 0.5: "well", 0.2: "in part", -np.inf: "poorly"}
_CONNECTED = 0.5


def show_domains(summary: Summary, result: DomainResult, method: str, settings: Any, tables: Tables) -> None:
    """`tables` are those of the results folder, by name."""
    adata, scores, places = result.adata, overall(tables["metrics"]), Places(result.xy, result.slices)
    genes = gene_values(adata, settings.genes) if settings.genes else None
    summary.headline = _headline(result, _TITLES[method], tables) + doubts(adata, "domain", result.unit)
    summary.key_metrics = [
        name for name in ("ARI", "NMI", "n_domains", "coherence", "coverage") if name in scores
    ]
    figure = maps.label_maps(result.slices, result.xy, result.domains, result.colours, "Domain")
    caption = "The domains in the tissue." + _slices_note(result, maps.MOST_SLICES)
    summary.figure("domains", figure, caption, lead=True)
    explore_tissue(summary, result, Layer("Domain", result.domains, result.colours), tables["markers"], genes)
    if len(tables["confusion"]):
        _show_truth(summary, result, places, tables)
    if (evidence := adata.uns[FIT]["tables"].get("n_domains")) is not None:
        caption = "The evidence for each number of domains. A dot marks the chosen one."
        summary.figure("n_domains", charts.evidence_figure(evidence), caption)
    figure = charts.sizes_figure(_sizes(result, tables["sizes"]), result.colours)
    summary.figure("sizes", figure, "The size of each domain.")
    _show_markers(summary, result, tables["markers"])
    list_markers(summary, tables, "domain", result.domains.categories)
    is_of_states = not (settings.cell_types or getattr(settings, "states", None))
    types, note = "Cell state" if is_of_states else "Cell type", result.first_scope_note()
    show_groups(summary, adata, "domain", places, genes, tables["cell_types"], types=types, note=note)
    show_neighbours(summary, result, tables)
    if method != "external":
        figure = maps.value_maps(result.slices, result.xy, adata.obs["confidence"], "Confidence", (0, 1))
        summary.figure("confidence", figure, "How sure each label is, from 0 to 1.")
    if getattr(settings, "umap", False):
        _show_umap(summary, result)
    if getattr(settings, "denoise", False) and settings.features is None:
        caption = (
            "Log expression of the largest slice as measured and denoised, on one colour scale a gene. The "
            f"layer `denoised` of result.h5ad holds {adata.var['denoised'].sum():,} genes."
        )
        summary.figure("denoising", denoising_figure(adata, settings.genes), caption)
    if method == "mender":
        show_mender(summary, result, tables)
    shown = tables["slices"].rename(columns=lambda name: _SLICE_HEADERS.get(name, name.capitalize()))
    summary.table("slices", tables["slices"], "What was read of each slice.", shown=shown, qc=True)


def _headline(result: DomainResult, method: str, tables: Tables) -> str:
    numbers, n_slices, scores = numbers_of_domains(result), len(result.slices), overall(tables["metrics"])
    place = f"{result.adata.n_obs:,} {result.unit}" + f" of {n_slices} slices" * (n_slices > 1)
    if max(numbers) == 1:
        return f"{method} finds no separate domains in the {place}{structure_note(result.adata)}."
    number = str(numbers[0]) if min(numbers) == max(numbers) else f"{min(numbers)} to {max(numbers)}"
    text = f"{method} divides the {place} into {number} domains{' a slice' * (len(numbers) > 1)}"
    text += f"{structure_note(result.adata)}."
    if "confidence" in result.adata.obs and not result.adata.obs["confidence"].any():
        return text
    text += f" The domains {_shape(tables['enrichment'], result.unit)}"
    if len(numbers) == 1 and "qc_genes" in result.adata.obs:
        lacking = result.domains.categories.difference(tables["markers"]["domain"].astype(str), sort=False)
        if len(lacking) in (0, numbers[0]):
            text += ", but none has marker genes" if len(lacking) else ", and each has marker genes"
        else:
            text += f", but no gene marks {examples(lacking, 4)}"
    if "ARI" not in scores:
        return f"{text}."
    how = next(word for least, word in _MATCHES.items() if not scores["ARI"] < least)
    scale = "where 0 is chance and 1 a perfect match"
    return f"{text}. They match your labels {how} (ARI {scores['ARI']:.2f}, {scale})."


def _shape(contacts: pd.DataFrame, unit: str) -> str:
    """The table has each pair of different domains twice."""
    is_within = contacts["domain"].astype(str) == contacts["neighbour"].astype(str)
    within, between = (contacts.loc[rows, ["contacts", "expected"]].sum() for rows in (is_within, ~is_within))
    seen, chance = within / (within + between / 2).clip(lower=1)
    shape = "form connected regions" if seen - chance > _CONNECTED * (1 - chance) else "are intermingled"
    return f"{shape} ({seen:.0%} of neighbouring {unit} share a domain, against {chance:.0%} by chance)"


def _slices_note(result: DomainResult, most: int) -> str:
    notes = [
        f" {most} of the {len(result.slices)} slices are shown." * (len(result.slices) > most),
        " Each slice was clustered alone, so equal numbers do not mean equal domains."
        * (len(result.scopes) > 1),
        " The block is seen from above." * (result.xy.shape[1] == 3),
    ]
    return "".join(notes)


def _show_truth(summary: Summary, result: DomainResult, places: Places, tables: Tables) -> None:
    scores = tables["metrics"].query("metric == 'ARI'").iloc[:-1].set_index(["sample", "group"])["value"]
    ari = {part: scores[key] for part in result.slices if (key := (part.sample, part.name)) in scores}
    table = result.of_first_scope(tables["confusion"]).pivot(index="truth", columns="domain", values="n")
    caption = f"Your labels beside the domains. Grey {result.unit} are not scored."
    summary.figure(
        "truth", truth_figure(places, result.adata, "domain", result.adata.obs["truth"].array, ari), caption
    )
    note = result.first_scope_note(tables["confusion"])
    caption = f"How the {result.unit} of each of your labels are spread over the domains.{note}"
    summary.figure("confusion", confusion_figure(table, "Domain"), caption)


def _sizes(result: DomainResult, sizes: pd.DataFrame) -> pd.DataFrame:
    """(slices, domains)."""
    titles = {(part.sample, part.name): part.title for part in result.slices}
    counts = sizes.pivot(index=["sample", "slice"], columns="domain", values="n")
    counts = counts.reindex(
        index=[key for key in titles if key in counts.index], columns=result.domains.categories
    )
    return counts.fillna(0).set_axis([titles[key] for key in counts.index])


def _show_markers(summary: Summary, result: DomainResult, markers: pd.DataFrame) -> None:
    if markers.empty:
        return
    first = result.of_first_scope(markers)
    keys = [name for name in ("sample", "slice") if name in markers]
    scope = next(
        one for one in result.scopes if not keys or [one.sample, one.name] == first[keys].iloc[0].tolist()
    )
    rows = rows_tested(result, scope, 0)
    arguments = log_expression(result.adata.X[rows]), result.domains[rows], result.adata.var_names
    figure = marker_figure(first.rename(columns={"domain": "group", "gene": "feature"}), *arguments, "Domain")
    summary.figure(
        "markers", figure, f"The best marker genes of each domain.{result.first_scope_note(markers)}"
    )


def _show_umap(summary: Summary, result: DomainResult) -> None:
    rows = np.flatnonzero(np.isfinite(result.adata.obsm["X_umap"][:, 0]))
    layout, first = result.adata.obsm["X_umap"][rows], result.scopes[0]
    note = result.first_scope_note() + f" {len(rows):,} {result.unit} were drawn at random." * (
        len(rows) < len(first.rows)
    )
    figure = umap_by_label(layout, result.domains[rows], "Domain", result.colours)
    summary.figure("umap", figure, f"A UMAP of the embedding, by domain.{note}")
    if 1 < len(first.slices) <= 60:
        codes, titles = (
            np.zeros(result.adata.n_obs, np.int32),
            pd.Index([part.title for part in first.slices]),
        )
        for part, code in zip(first.slices, titles.unique().get_indexer(titles), strict=True):
            codes[part.rows] = code
        figure = umap_by_label(
            layout, pd.Categorical.from_codes(codes[rows], titles.unique()), "Slice", kind="sample"
        )
        summary.figure("umap_slices", figure, "The same UMAP by slice. Slices that are alike should mix.")
