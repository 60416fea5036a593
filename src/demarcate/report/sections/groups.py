"""What domains and clusters share on the page: alternatives, chosen genes, cell types, names and quality."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from anndata import AnnData

from demarcate.analysis.groups.labels import legend_of, marks_of
from demarcate.core.palettes import MARK
from demarcate.errors import examples
from demarcate.io.quality import FILTERS, QUALITY
from demarcate.io.spatial.domain_files import FIT
from demarcate.io.understood import LEFT_OUT
from demarcate.plot import group_charts as charts
from demarcate.plot.domains import alternatives_figure
from demarcate.plot.markers import dot_plot
from demarcate.plot.panels import Places, value_panels
from demarcate.report.summary import Summary

_MOST_QUALITY_MAPS = 8
_HEADERS = {
    "median_counts": "Median counts",
    "median_genes": "Median genes",
    "mito_share": "Mitochondrial (%)",
    "control_share": "Control probes (%)",
    "main_patient_share": "From that patient (%)",
    "main_sample_share": "From that sample (%)",
}


def put_marks(summary: Summary, data: AnnData, key: str, *others: Any) -> list[Any]:
    """Give the doubtful groups their mark, in `data` and in the tables among `others`, which are returned."""
    marks = summary.marks[key] = marks_of(data.obs, key)
    data.obs[key] = data.obs[key].cat.rename_categories(lambda name: marks.get(name, name))
    for name in {f"{key}_groups", FIT} & set(data.uns):
        data.uns[name] = summary.marked(data.uns[name])
    return [summary.marked(other) for other in others]


def doubts(data: AnnData, key: str, unit: str) -> str:
    """A further line for the headline, on the marked groups and on the rows that the filters left out."""
    quality, text = data.uns[f"{key}_groups"]["quality"], ""
    if len(marked := quality[quality["caution"] != ""]):
        if "slice" in marked:
            text = f" {len(marked)} of the slices' {key}s may be artefacts; the table of quality names them."
        else:
            names = marked[key].astype(str).str.removesuffix(MARK)
            listed = examples(f"{name} ({why})" for name, why in zip(names, marked["caution"], strict=True))
            text = f" {key.capitalize()} {listed} may be an artefact, and is marked {MARK} throughout."
            if len(marked) > 1:
                text = f" {len(marked)} {key}s may be artefacts, and are marked {MARK} throughout: {listed}."
    if count := _left_out(data).isin(FILTERS).sum():
        text += f" The filters left out {count:,} further {unit} ({count / (count + data.n_obs):.1%})."
    return text and f"\n{text.lstrip()}"


def _left_out(data: AnnData) -> pd.Series:
    return pd.DataFrame(data.uns.get(LEFT_OUT, {LEFT_OUT: []}))[LEFT_OUT]


def show_groups(
    summary: Summary,
    data: AnnData,
    key: str,
    places: Places | None,
    genes: pd.DataFrame | None,
    cell_types: pd.DataFrame,
    *,
    types: str = "Cell type",
    note: str = "",
) -> None:
    """`note` says of which slice the heat maps are, if each was clustered alone."""
    own, labels, title = data.uns[f"{key}_groups"], data.obs[key].array, key.capitalize()
    if len(crossed := own["alternatives"]):
        if places:
            caption = f"The result beside each further value. A {key} takes the colour of its best match."
            note_of_maps = places.note(1 + crossed["alternative"].nunique())
            summary.figure("alternatives", alternatives_figure(places, data, key), caption + note_of_maps)
        figure = charts.cross_table_figure(_of_first_slice(crossed), key, title)
        caption = f"How each {key} is spread over those at the other values. One that stays whole is robust."
        summary.figure("crosstab", figure, caption + note)
    if genes is not None:
        if places:
            caption = "The chosen genes, as log expression." + places.note(genes.shape[1])
            summary.figure("genes", value_panels(places, genes), caption)
        if own["joint"]:
            summary.figure("dotplot", dot_plot(genes, labels, title), f"The chosen genes in each {key}.")
    if len(cell_types):
        caption = f"What each {key} is made of, in percent. Red is a greater share than in all cells."
        summary.figure(
            "cell_types",
            charts.cell_type_figure(_of_first_slice(cell_types), key, title, types),
            caption + note,
        )
    _show_quality(summary, data, key, places)


def _of_first_slice(table: pd.DataFrame) -> pd.DataFrame:
    keys = table.filter(["sample", "slice"])
    return table[(keys == keys.iloc[0]).all(axis=1)]


def _show_quality(summary: Summary, data: AnnData, key: str, places: Places | None) -> None:
    own, measures = data.uns[f"{key}_groups"], data.obs.filter(list(QUALITY))
    shown = own["quality"].assign(**100 * own["quality"].filter(like="_share"))
    shown = shown.rename(columns=lambda name: _HEADERS.get(name, name.replace("_", " ").capitalize()))
    if f"{key}_number" in data.obs:
        numbers = data.obs[f"{key}_number"].groupby(data.obs[key], observed=True).unique()
        shown.insert(
            1, "Found as", [", ".join(one.sort_values()) for one in numbers[shown[key.capitalize()]]]
        )
    caption = f"The quality of each {key}. A caution says what sets one apart that may be no biology."
    caption += f" The code of this clustering, for `names_for`, is {own['code']}." * bool(own["joint"])
    summary.table("quality", own["quality"], caption, shown=shown.rename(columns={"N": "Size"}), qc=True)
    if measures.shape[1] and own["joint"]:
        figure = charts.quality_figure(measures, *legend_of(data, key), key.capitalize())
        summary.figure(
            "quality", figure, f"Quality by {key}: the mean (dot), the quartiles, and 5% to 95%.", qc=True
        )
    if measures.shape[1] and places:
        figure = value_panels(places, measures.rename(columns=QUALITY), _MOST_QUALITY_MAPS)
        caption = f"A {key} that follows these maps may reflect quality rather than biology."
        summary.figure(
            "quality_maps", figure, caption + places.note(measures.shape[1], _MOST_QUALITY_MAPS), qc=True
        )


def describe_filters(summary: Summary, data: AnnData, settings: Any, unit: str) -> None:
    """The first sentence of the methods, if a filter left anything out."""
    wording: Mapping[str, str] = {
        "min_counts": "fewer than {:,} counts",
        "min_genes": "fewer than {:,} genes",
        "max_mito": "more than {:.0%} mitochondrial counts",
    }
    counts = _left_out(data).value_counts()
    if said := [
        f"{counts[name]:,} with {text.format(getattr(settings, name))}"
        for name, text in wording.items()
        if name in counts
    ]:
        summary.describe(f"Of {data.n_obs + counts.sum():,} {unit}, {' and '.join(said)} were left out.", [])


def describe_names(summary: Summary, data: AnnData, key: str) -> None:
    """What was divided and merged, from the labels themselves."""
    if f"{key}_number" not in data.obs:
        return
    pairs = (
        data.obs[[key, f"{key}_number"]].dropna().drop_duplicates().sort_values(f"{key}_number").astype(str)
    )
    labels_of, numbers_of = (
        pairs.groupby(f"{key}_number", sort=False).size(),
        pairs.groupby(key)[f"{key}_number"].agg(list),
    )
    for number, count in labels_of[labels_of > 1].items():
        summary.describe(
            f"{key.capitalize()} {number} was divided into {count} by a Gaussian mixture of the leading "
            "principal components of its embedding.",
            [],
        )
    for label, numbers in numbers_of[numbers_of.map(len) > 1].items():
        name = str(label).removesuffix(MARK)
        summary.describe(
            f"{key.capitalize()}s {', '.join(numbers[:-1])} and {numbers[-1]} were merged as {name}.", []
        )
