"""The null of both domain methods: spots or cells that have swapped places at random, beside BANKSY.

A finding is more than one domain. BANKSY has no test of structure, and its answer follows its resolution,
so it runs at a low and at a usual one. Its clusters may be real kinds of cell, and so `excess_contiguity`
says whether they also look like domains: it is the share of neighbours with the same label, less that share
by chance. CellCharter and squidpy cannot take part, as they are given a number of two or more.
"""

import json
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.spatial import KDTree

from benchmarks.bench import ROOT, Bench
from benchmarks.peer_inputs import banksy, write_plain_h5ad

N_SHUFFLES = 20
RESOLUTIONS = ("0.2", "0.8")
_N_NEIGHBOURS = 6


def record_ours(bench: Bench, name: str, cells: AnnData, find: Callable[[AnnData, int], pd.Series]) -> None:
    """`find` takes the cells and a seed."""
    for seed, shuffled in _shuffles(cells):
        _record(bench, name, "demarcate", shuffled, find(shuffled, seed).to_numpy(), seed)


def record_banksy(bench: Bench, name: str, cells: AnnData, kind: str) -> None:
    for seed, shuffled in _shuffles(cells):
        write_plain_h5ad(shuffled, bench.scratch / f"{seed}.h5ad")
    python, script, _ = banksy(kind)
    runs = product(range(N_SHUFFLES), RESOLUTIONS)
    calls = [[kind, f"{seed}.h5ad", "1", f"{seed}_{one}.tsv", one] for seed, one in runs]
    bench.run_unrecorded([python, ROOT / "benchmarks/peer_many.py", script, json.dumps(calls)])
    for (seed, shuffled), one in product(_shuffles(cells), RESOLUTIONS):
        _record(bench, name, f"banksy:{one}", shuffled, np.loadtxt(bench.scratch / f"{seed}_{one}.tsv"), seed)


def _shuffles(cells: AnnData) -> Iterator[tuple[int, AnnData]]:
    for seed in range(N_SHUFFLES):
        shuffled = cells.copy()
        shuffled.obsm["spatial"] = (
            np.random.default_rng(seed).permutation(cells.obsm["spatial"]).astype(float)
        )
        yield seed, shuffled


def _record(bench: Bench, name: str, tool: str, cells: AnnData, labels: np.ndarray, seed: int) -> None:
    shares, xy = pd.Series(labels).value_counts(normalize=True), cells.obsm["spatial"]
    neighbours = KDTree(xy).query(xy, 1 + _N_NEIGHBOURS)[1][:, 1:]
    figures = {
        "false_finding": len(shares) > 1,
        "n_domains": len(shares),
        "excess_contiguity": (labels[neighbours] == labels[:, None]).mean() - (shares**2).sum(),
    }
    for metric, value in figures.items():
        bench.record(f"shuffled/{name}", tool, metric, value, seed=seed)
