"""Simulated cells with given types, from a Parquet file to domains."""

import pandas as pd

from benchmarks.bench import Bench
from benchmarks.mender.speed import ours
from demarcate.analysis.partitions import agreement
from demarcate.simulate.xenium import simulate_cells

SIZES = (100_000, 1_000_000, 10_000_000)


def measure(bench: Bench) -> None:
    for size in SIZES:
        run_size(bench, size)


def run_size(bench: Bench, size: int) -> None:
    path, out = bench.scratch / "cells.parquet", bench.scratch / "domains.tsv"
    dataset, cells = f"simulated_{size}", simulate_cells(size)
    truth = cells.pop("domain")
    cells.to_parquet(path)
    command = [*ours(states="cell_type"), path, truth.nunique(), out]
    if size == SIZES[0]:
        bench.run_unrecorded(command)
    bench.run(dataset, "demarcate", command)
    bench.record(dataset, "demarcate", "NMI", agreement(truth, pd.read_csv(out, header=None)[0])["NMI"])
