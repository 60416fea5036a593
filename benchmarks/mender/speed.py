"""From a file to domains on one core: mPFC, 84,518 Xenium cells, and 874,768 MERFISH cells with types."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from benchmarks.bench import SEEDS, Bench, Command, peer_bin
from benchmarks.mender.tissues import TISSUES, scores_by_slice
from benchmarks.peer_inputs import write_plain_h5ad
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_spatial

N_DOMAINS = 8
_OURS = (
    "import sys, demarcate; seed, states, path, number, out = sys.argv[1:]; cells = demarcate.read(path); "
    "demarcate.mender(cells, n_domains=number, states=states or None, seed=int(seed)); "
    "cells.obs['mender'].to_csv(out, index=False, header=False)"
)


@dataclass(frozen=True)
class Task:
    """One h5ad, which every tool reads."""

    name: str
    cells: AnnData
    truth: pd.Series | None
    arguments: tuple[Path, int, Path]

    def run(self, bench: Bench, tool: str, command: Command, seed: int = 0) -> None:
        bench.run(self.name, tool, [*command, *self.arguments], seed=seed)
        if self.truth is not None:
            found = np.loadtxt(self.arguments[-1])
            for metric, value in scores_by_slice(self.cells, self.truth, found).mean().items():
                bench.record(self.name, tool, metric, value, seed=seed)


def measure(bench: Bench) -> None:
    for task in tasks(bench):
        if task.name == "mpfc":
            bench.run_unrecorded([*peer("cellcharter"), *task.arguments])
        bench.run_unrecorded([*ours(), *task.arguments])
        for seed in SEEDS:
            task.run(bench, "demarcate", ours(seed), seed)
            task.run(bench, "cellcharter", peer("cellcharter"), seed)
    merfish = bench.data / "cells/merfish_hypothalamus_181slices.parquet"
    for seed in SEEDS:
        command = [*ours(seed, "cell_type"), merfish, N_DOMAINS, "domains.tsv"]
        bench.run("merfish_181_slices", "demarcate", command, seed=seed)


def ours(seed: int = 0, states: str = "") -> Command:
    """Like each peer's command, it goes on with the input, the number of domains and the output."""
    return [sys.executable, "-c", _OURS, seed, states]


def peer(tool: str) -> Command:
    return [peer_bin("mender_peers") / "python", Path(__file__).with_name("peer.py"), tool]


def tasks(bench: Bench) -> Iterator[Task]:
    folder = bench.data / "cells/vendor/xenium_bone_marrow"
    files = {"path": folder / "cell_feature_matrix.h5", "positions": folder / "centroids.csv.gz"}
    for name, cells, truth, number in (
        ("mpfc", *TISSUES["mpfc"].read(bench.data), TISSUES["mpfc"].n_domains),
        ("xenium_bone_marrow", read_spatial(Sample(sample="marrow", **files)), None, N_DOMAINS),
    ):
        path = write_plain_h5ad(cells, bench.scratch / f"{name}.h5ad")
        yield Task(name, cells, truth, (path, number, bench.scratch / "domains.tsv"))
