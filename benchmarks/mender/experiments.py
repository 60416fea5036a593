"""The paper's sweeps and our ablations, as experiments.yaml lays them out."""

from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.configs import record_analyses


def measure(bench: Bench) -> None:
    record_analyses(bench, Path(__file__).with_suffix(".yaml"), ("ARI", "NMI"))
