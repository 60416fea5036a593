"""The paper's sweeps and our ablations, as experiments.yaml lays them out."""

from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench
from demarcate.workflow.in_process import run_in_process


def measure(bench: Bench) -> None:
    results = run_in_process(Path(__file__).with_suffix(".yaml"), bench.scratch)
    for path in sorted(results.glob("*/*/metrics.tsv")):
        scores = pd.read_csv(path, sep="\t").query("sample == 'all' and metric in ('ARI', 'NMI')")
        for metric, value in zip(scores["metric"], scores["value"], strict=True):
            bench.record(path.parent.parent.name, f"demarcate:{path.parent.name}", metric, value)
