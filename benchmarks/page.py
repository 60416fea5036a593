"""The benchmark's page: a plot for each section."""

import html
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from demarcate.plot.style import PALETTE, UNLABELLED, add_legend, new_figure

_IN_PYTHON = ("imports", "reading", "method")
_STAGES = (*_IN_PYTHON, "preprocess", "embed", "cluster", "fit", "analyse", "evaluate", "cohort", "draw")


def write_page(summary: pd.DataFrame, folder: Path) -> None:
    page = [
        '<!doctype html><meta charset="utf-8"><title>Demarcate benchmark</title>',
        '<body style="font-family: system-ui"><h1>Demarcate benchmark</h1>',
        '<p>Every figure is in <a href="summary.tsv">summary.tsv</a>. Where tools are compared, our defaults '
        "are blue, our other settings and baselines grey, and peers orange. Lines span the seeds.</p>",
    ]
    for (method, name), section in summary.groupby(["method", "section"]):
        plot = {"scaling": _scaling, "steps": _steps}.get(name, _comparison)
        plot(section).savefig(folder / method / f"{name}.png", dpi=100)
        page.append(f"<h2>{method}: {name}</h2>")
        page.append(f'<img src="{method}/{name}.png" alt="" style="max-width: 100%">')
        page += [f"<p>{html.escape(line)}</p>" for line in _remarks(section)]
    (folder / "index.html").write_text("\n".join(page), encoding="utf-8")


def _remarks(section: pd.DataFrame) -> list[str]:
    gains = section[section["metric"] == "second_core_gain"]
    noted = section.groupby("note")["dataset"].unique()
    return [
        *(f"A second core makes {row.dataset} {row.value:.2f} times as fast." for row in gains.itertuples()),
        *(f"{', '.join(datasets)}: {note}" for note, datasets in noted.items()),
    ]


def _scaling(section: pd.DataFrame) -> Figure:
    fitted = section[section["metric"].str.endswith("_exponent")]
    figure, panels = new_figure(len(fitted))
    for axes, row in zip(panels, fitted.itertuples(), strict=True):
        curve = section[section["metric"] == row.metric.removesuffix("_exponent")]
        axes.loglog(curve["size"], curve["value"], "o-")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,.10g}")
            axis.set_minor_formatter("")
        axes.yaxis.set_ticks(curve["value"].round(1))
        axes.set(
            xlabel="Size of the input", ylabel=curve["metric"].iloc[0], title=f"Exponent {row.value:.2f}"
        )
    return figure


def _steps(section: pd.DataFrame) -> Figure:
    profiled = section[section["dataset"].isin(section["dataset"][section["tool"] == "demarcate:python"])]
    colour_of = {**dict(zip(_STAGES, PALETTE, strict=False)), "the rest": UNLABELLED}
    figure, panels = new_figure(profiled["dataset"].nunique(), size=(4.6, 3.2))
    for axes, (dataset, rows) in zip(panels, profiled.groupby("dataset", sort=False), strict=True):
        seconds = rows[rows["tool"] != "demarcate"].pivot_table("value", "tool", "metric", sort=False)
        parts = seconds.reindex(columns=[f"{stage}_seconds" for stage in _STAGES]).fillna(0)
        parts["rest"] = (seconds["wall_seconds"] - parts.sum(axis=1)).clip(lower=0)
        tools, starts = seconds.index.str.removeprefix("demarcate:"), parts.cumsum(axis=1) - parts
        for name, colour in zip(parts, colour_of.values(), strict=True):
            bars = axes.barh(tools, parts[name], left=starts[name], color=colour)
        axes.bar_label(bars, seconds["wall_seconds"].map("{:.0f}".format), padding=3)
        axes.invert_yaxis()
        axes.set(title=dataset, xlabel="Wall seconds on two cores", xlim=(0, 1.12 * parts.sum(axis=1).max()))
    add_legend(figure, colour_of, "Stage")
    return figure


def _comparison(section: pd.DataFrame) -> Figure:
    by_metric = list(section.sort_values("dataset", kind="stable").groupby("metric", sort=False))
    n_bars = [max(len(rows) for _, rows in by_metric[at : at + 2]) for at in range(0, len(by_metric), 2)]
    figure, panels = new_figure(len(by_metric), columns=2, size=(6.5, 0.9 + 0.19 * float(np.mean(n_bars))))
    panels[0].get_gridspec().set_height_ratios(n_bars)
    for index, (axes, (metric, rows)) in enumerate(zip(panels, by_metric, strict=True)):
        kinds = [rows["tool"] == "demarcate", rows["tool"].str.startswith("demarcate:")]
        colour = np.select(kinds, [PALETTE[0], UNLABELLED], PALETTE[1])
        spread = np.abs([rows["value"] - rows["low"], rows["high"] - rows["value"]])
        bars = axes.barh(rows["dataset"] + " · " + rows["tool"], rows["value"], xerr=spread, color=colour)
        axes.bar_label(bars, fmt="%.4g", padding=3)
        axes.set(title=metric, ylim=(n_bars[index // 2] - 0.4, -0.6), xmargin=0.12)
    return figure
