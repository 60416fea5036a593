"""The paper's sweeps of MinPts, distance and noise, as experiments.yaml lays them out."""

from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench
from benchmarks.in_process import run_in_process

METRICS = (
    "n_tads",
    "coverage",
    "tad_quality",
    "tad_quality_oe",
    "davies_bouldin",
    "silhouette",
    "peak_fold_CTCF",
    "boundary_f1",
)


def measure(bench: Bench) -> None:
    results = run_in_process(Path(__file__).with_suffix(".yaml"), bench.scratch, up_to="samples.tsv")
    for path in sorted(results.glob("*/*/samples.tsv")):
        for sample, scores in pd.read_csv(path, sep="\t", index_col="sample").iterrows():
            for metric, value in scores.reindex(METRICS).dropna().items():
                bench.record(str(sample), f"demarcate:{path.parent.name}", str(metric), value)
