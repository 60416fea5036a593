"""Check measured sections against headline.tsv: python -m benchmarks.headline SECTION.tsv...

Each row of that table is a figure: the mean of a `metric` over seeds, and over its data sets and tools,
which commas separate. With a `peer`, it is that tool's mean over ours. It may lie `below` or `above` its
`value` by a difference or a percentage, and a blank sets no limit. Scores may move only as far as another
processor's rounding takes them, and times as far as a slower machine does. `quick` says whether
`benchmark_quick` measures the figure, and `readme` is the README's wording of it.
"""

import math
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

TABLE = Path(__file__).with_suffix(".tsv")


def read_headlines(path: Path = TABLE) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False).astype({"value": float})


def wording(row: pd.Series) -> str:
    return row["readme"].format(value=row["value"], minutes=row["value"] / 60, gb=row["value"] / 1000)


def check(sections: Sequence[Path], headlines: pd.DataFrame) -> pd.DataFrame:
    """The figures of these sections, with what was `measured`, its limits, and whether it `holds`."""
    paths = {(path.parent.name, path.stem): path for path in sections}
    checked = []
    for _, row in headlines.iterrows():
        if path := paths.get((row["method"], row["section"])):
            rows = pd.read_csv(path, sep="\t", dtype={"dataset": str})
            ours = _mean(rows, row, row["tool"])
            measured = _mean(rows, row, row["peer"]) / ours if row["peer"] else ours
            low, high = row["value"] - _margin(row, "below"), row["value"] + _margin(row, "above")
            checked.append((_name(row), row["value"], measured, low, high, low <= measured <= high))
    return pd.DataFrame(checked, columns=["figure", "value", "measured", "low", "high", "holds"])


def _mean(rows: pd.DataFrame, figure: pd.Series, tools: str) -> float:
    """NaN unless every data set has a number from every tool."""
    own = rows[rows["metric"] == figure["metric"]].groupby(["dataset", "tool"])["value"]
    wanted = pd.MultiIndex.from_product([figure["dataset"].split(","), tools.split(",")])
    return own.mean(skipna=False).reindex(wanted).mean(skipna=False)


def _margin(row: pd.Series, side: str) -> float:
    text = row[side]
    return row["value"] * float(text[:-1]) / 100 if text.endswith("%") else float(text or math.inf)


def _name(row: pd.Series) -> str:
    tool = f"{row['peer']} over {row['tool']}" if row["peer"] else row["tool"]
    return f"{row['method']}/{row['section']}: {row['metric']} of {tool} on {row['dataset']}"


def report(checked: pd.DataFrame) -> None:
    """Print every figure, and exit with a list of those that do not hold."""
    off = []
    for row in checked.itertuples():
        found = "was not measured" if math.isnan(row.measured) else f"is {row.measured:.4g}"
        line = f"{row.figure} {found}; the table has {row.value:g}, from {row.low:.4g} to {row.high:.4g}."
        print("holds" if row.holds else "OFF", line, sep="\t", flush=True)
        off += [line] * (not row.holds)
    if off:
        heading = f"{len(off)} of {len(checked)} headline figures differ from benchmarks/{TABLE.name}:"
        remedy = (
            "Delete a section's file to measure it again. If a change is real, renew the table and README."
        )
        sys.exit("\n".join([heading, *(f"  {line}" for line in off), remedy]))


if __name__ == "__main__":
    report(check(list(map(Path, sys.argv[1:])), read_headlines()))
