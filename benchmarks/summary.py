"""Gather the measured sections into summary.tsv and a page of plots: python -m benchmarks.summary FOLDER."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.page import write_page
from demarcate.io.tables import write_table

KEYS = ["method", "dataset", "tool", "metric"]


def summarise(folder: Path) -> pd.DataFrame:
    """Each figure's mean and range over seeds, and the figures that follow from several."""
    texts = {"dataset": str, "tool": str, "note": str}
    sections = [
        pd.read_csv(path, sep="\t", dtype=texts).assign(section=path.stem.removesuffix("_peers"))
        for path in sorted(folder.glob("*/*.tsv"))
    ]
    rows = pd.concat(sections).groupby([*KEYS, "section"], sort=False)
    measured = rows.agg(
        value=("value", "mean"),
        low=("value", "min"),
        high=("value", "max"),
        runs=("value", "size"),
        note=("note", "first"),
    ).reset_index()
    measured["size"] = measured["dataset"].str.extract(r"^simulated_(\d+)$")[0].astype(float)
    derived = pd.DataFrame(_exponents(measured))
    return pd.concat([measured, derived], ignore_index=True)


def _exponents(measured: pd.DataFrame) -> list[dict[str, object]]:
    costs = measured[
        (measured["section"] == "scaling") & measured["metric"].str.contains("cpu_seconds|peak_mb")
    ]
    return [
        {
            **dict(zip(KEYS, (method, "simulated", "demarcate", f"{metric}_exponent"), strict=True)),
            "section": "scaling",
            "value": np.polyfit(np.log(curve["size"]), np.log(curve["value"]), 1)[0],
        }
        for (method, metric), curve in costs.groupby(["method", "metric"], sort=False)
    ]


def write_summary(folder: Path) -> None:
    summary = summarise(folder)
    # Some sections repeat a figure of another, which the table gives once.
    table = summary.drop_duplicates(KEYS)[[*KEYS, "value", "low", "high", "runs", "section", "note"]]
    write_table(table, folder / "summary.tsv")
    write_page(summary, folder)


if __name__ == "__main__":
    write_summary(Path(sys.argv[1]))
