"""Embeddings to graph at 30,000 cells, beside Seurat.

`cpu_seconds` covers a whole process, and `graph_cpu_seconds` the calls alone.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import SEEDS, Bench, Command, peer_bin
from benchmarks.wnn import sets
from demarcate.analysis.cells import neighbour_purity

N_CELLS = 30_000
DATASET = f"pbmc10k_cite_{N_CELLS}"
HERE = Path(__file__).parent
_JITTER = 0.1


def measure(bench: Bench) -> None:
    ours = [sys.executable, HERE / "graph_in_python.py", "demarcate"]
    seurat = [peer_bin("seurat") / "Rscript", HERE / "seurat_graph.R"]
    time_graphs(bench, [*(("demarcate", ours, seed) for seed in SEEDS), ("seurat", seurat, 0)])


def time_graphs(bench: Bench, runs: Iterable[tuple[str, Command, int]]) -> None:
    """Each tool, command and seed on jittered copies of pbmc10k_cite's embeddings."""
    folder, rng = bench.data / "multiome/pbmc10k_cite", np.random.default_rng(0)
    labels = pd.read_csv(folder / "labels.tsv.gz", sep="\t")["label"]
    rows = np.arange(N_CELLS) % len(labels)
    for name, values in sets.stored_embeddings(folder).items():
        (values[rows] + _JITTER * values.std(axis=0) * rng.normal(size=values[rows].shape)).tofile(
            bench.scratch / name
        )
    for tool, command, seed in runs:
        if (tool, seed) == ("demarcate", 0):
            bench.run_unrecorded([*command, N_CELLS, seed])
        finished = bench.run(DATASET, tool, [*command, N_CELLS, seed], seed=seed)
        bench.record(DATASET, tool, "graph_cpu_seconds", finished.last_number, seed=seed)
        indices = np.fromfile(bench.scratch / "neighbours", np.int32).reshape(N_CELLS, -1)
        bench.record(
            DATASET, tool, "purity", neighbour_purity(indices, pd.Categorical(labels[rows])), seed=seed
        )
