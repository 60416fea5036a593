"""The baselines and the sweep of k that experiments.yaml lays out."""

from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench
from demarcate.workflow.in_process import run_in_process

METRICS = ("purity", "ARI", "NMI", "n_clusters", "weight_rna")


def measure(bench: Bench) -> None:
    results = run_in_process(Path(__file__).with_suffix(".yaml"), bench.scratch)
    for path in sorted(results.glob("*/*/metrics.tsv")):
        scores = pd.read_csv(path, sep="\t").query("sample == 'all' and metric in @METRICS")
        for metric, value in zip(scores["metric"], scores["value"], strict=True):
            bench.record(path.parent.parent.name, f"demarcate:{path.parent.name}", metric, value)
