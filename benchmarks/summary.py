"""Gather the measured sections into summary.tsv and a page of plots: python -m benchmarks.summary FOLDER."""

import html
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from demarcate.io.tables import write_table
from demarcate.report.style import PALETTE, new_figure

KEYS = ["method", "section", "dataset", "tool", "metric"]


def summarise(folder: Path) -> pd.DataFrame:
    """Each figure's mean and range over seeds, and the exponents fitted to the scaling runs."""
    texts = {"dataset": str, "tool": str, "note": str}
    sections = [
        pd.read_csv(path, sep="\t", dtype=texts).assign(section=path.stem)
        for path in sorted(folder.glob("*/*.tsv"))
    ]
    rows = pd.concat(sections).fillna({"note": ""}).groupby(KEYS, sort=False)
    summary = rows.agg(
        value=("value", "mean"),
        low=("value", "min"),
        high=("value", "max"),
        runs=("value", "size"),
        note=("note", "first"),
    ).reset_index()
    exponents = [
        {
            **dict(zip(KEYS, (method, section, "simulated", tool, f"{metric}_exponent"), strict=True)),
            "value": _exponent(curve),
        }
        for (method, section, tool, metric), curve in _curves(summary)
    ]
    return pd.concat([summary, pd.DataFrame(exponents)])


def _curves(summary: pd.DataFrame) -> list[tuple[tuple[str, ...], pd.DataFrame]]:
    sized = summary.assign(size=summary["dataset"].str.extract(r"^simulated_(\d+)$")[0].astype(float))
    sized = sized[sized["size"].notna() & sized["metric"].isin(("cpu_seconds", "peak_mb"))]
    curves = sized.groupby(["method", "section", "tool", "metric"], sort=False)
    return [(key, curve) for key, curve in curves if len(curve) > 1]


def _exponent(curve: pd.DataFrame) -> float:
    return float(np.polyfit(np.log(curve["size"]), np.log(curve["value"]), 1)[0])


def _plot_scaling(section: pd.DataFrame, path: Path) -> None:
    curves = _curves(section)
    figure, panels = new_figure(len(curves))
    for axes, ((_, _, tool, metric), curve) in zip(panels, curves, strict=True):
        axes.loglog(curve["size"], curve["value"], "o-")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,.10g}")
            axis.set_minor_formatter("")
        axes.yaxis.set_ticks(curve["value"].round(1))
        axes.set(xlabel="Size of the input", ylabel=metric, title=f"{tool}: exponent {_exponent(curve):.2f}")
    figure.savefig(path, dpi=110)


def _plot_comparison(section: pd.DataFrame, path: Path) -> None:
    by_metric = list(section.groupby("metric", sort=False))
    tallest = max(len(rows) for _, rows in by_metric)
    figure, panels = new_figure(len(by_metric), columns=2, size=(6.5, 0.9 + 0.19 * tallest))
    for axes, (metric, rows) in zip(panels, by_metric, strict=True):
        colour = np.where(rows["tool"] == "demarcate", PALETTE[0], PALETTE[1])
        spread = np.abs([rows["value"] - rows["low"], rows["high"] - rows["value"]])
        bars = axes.barh(rows["dataset"] + " · " + rows["tool"], rows["value"], xerr=spread, color=colour)
        axes.bar_label(bars, fmt="%.4g", padding=3)
        axes.invert_yaxis()
        axes.set_title(metric)
    figure.savefig(path, dpi=90)


def write_summary(folder: Path) -> None:
    summary = summarise(folder)
    columns = ["method", "dataset", "tool", "metric", "value", "low", "high", "runs", "section", "note"]
    write_table(summary[columns], folder / "summary.tsv")
    page = [
        '<!doctype html><meta charset="utf-8"><title>Demarcate benchmark</title>',
        '<body style="font-family: system-ui"><h1>Demarcate benchmark</h1>',
        '<p>Our defaults are blue. Lines span the seeds. See <a href="summary.tsv">summary.tsv</a>.</p>',
    ]
    for (method, name), section in summary.groupby(["method", "section"], sort=False):
        (_plot_scaling if _curves(section) else _plot_comparison)(section, folder / method / f"{name}.png")
        page.append(
            f'<h2>{method}: {name}</h2><img src="{method}/{name}.png" alt="" style="max-width: 100%">'
        )
        noted = section[section["note"].fillna("") != ""].drop_duplicates(["tool", "note"])
        page += [f"<p>{html.escape(f'{row.tool}: {row.note}')}</p>" for row in noted.itertuples()]
    (folder / "index.html").write_text("\n".join(page), encoding="utf-8")


if __name__ == "__main__":
    write_summary(Path(sys.argv[1]))
