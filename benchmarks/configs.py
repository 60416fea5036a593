"""Recording the scores of every analysis in a config."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench
from demarcate.workflow.in_process import run_in_process


def record_analyses(bench: Bench, config: Path, metrics: Collection[str]) -> None:
    """Each analysis's overall scores, as the tool `demarcate:<analysis>`."""
    for path in sorted(run_in_process(config, bench.scratch).glob("*/*/metrics.tsv")):
        scores = pd.read_csv(path, sep="\t", dtype={"sample": str, "group": str})
        overall = (scores["sample"] == "all") & (scores["group"] == "all") & scores["metric"].isin(metrics)
        for metric, value in zip(scores["metric"][overall], scores["value"][overall], strict=True):
            bench.record(path.parent.parent.name, f"demarcate:{path.parent.name}", metric, value)
