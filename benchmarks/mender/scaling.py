"""Simulated cells with given types, from a Parquet file to domains."""

import pandas as pd

from benchmarks.bench import Bench
from benchmarks.mender.speed import OURS
from demarcate.metrics.partitions import agreement
from demarcate.simulate.xenium import simulate_cells

SIZES = (100_000, 1_000_000, 10_000_000)


def measure(bench: Bench) -> None:
    path, out = bench.scratch / "cells.parquet", bench.scratch / "domains.tsv"
    for size in SIZES:
        dataset, cells = f"simulated_{size}", simulate_cells(size)
        truth = cells.pop("domain")
        cells.to_parquet(path)
        command = [*OURS, path, truth.nunique(), out, "cell_type"]
        bench.run(dataset, "demarcate", command)
        bench.record(dataset, "demarcate", "NMI", agreement(truth, pd.read_csv(out, header=None)[0])["NMI"])
        if size == SIZES[1]:
            bench.run(dataset, "demarcate:2_threads", command, threads=2)
