"""The baselines and the sweep of k that experiments.yaml lays out."""

from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.configs import record_analyses


def measure(bench: Bench) -> None:
    record_analyses(
        bench, Path(__file__).with_suffix(".yaml"), ("purity", "ARI", "NMI", "n_clusters", "weight_rna")
    )
