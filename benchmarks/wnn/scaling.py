"""The whole chain, from a 10x file of simulated CITE-seq to the results. atlas.py has a million cells."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.bench import Bench
from benchmarks.configs import in_one_process, overall_scores, steps_of
from demarcate.io.bundle import read_bundle
from demarcate.methods.wnn.graph import unit_length
from demarcate.simulate.multimodal import simulate_cite_seq, write_sample

SIZES = (1_000, 10_000, 100_000)
_CELLS_CHECKED = 200


def measure(bench: Bench) -> None:
    for size in SIZES:
        run_size(bench, size)


def write_cells(bench: Bench, name: str, n_cells: int, **shape: Any) -> dict[str, Any]:
    """Returns the data set's config."""
    write_sample(simulate_cite_seq(n_cells, **shape), bench.scratch, name)
    sample = {"sample": name, "path": f"{name}.h5", "labels": f"{name}.labels.tsv"}
    return {"samples": [sample], "analyses": {"wnn": {}}}


def run_size(bench: Bench, size: int) -> None:
    dataset, block = f"simulated_{size}", write_cells(bench, "cells", size, n_genes=300, depth=200)
    if size == SIZES[0]:
        bench.run_unrecorded(in_one_process(bench, block)[0])
    command, results = in_one_process(bench, block)
    bench.run(dataset, "demarcate", command)
    bench.record(dataset, "demarcate", "purity", overall_scores(results)["purity"])
    steps = {step["step"]: step for step in steps_of(results)}
    bench.record(dataset, "demarcate", "graph_cpu_seconds", steps["embed"]["cpu_seconds"])
    record_recall(bench, dataset, results)


def record_recall(bench: Bench, dataset: str, results: Path) -> None:
    folders = {step["step"]: Path(results.parents[2], step["job"]).parent for step in steps_of(results)}
    found = read_bundle(folders["embed"] / "graph.h5", "alone")["alone"]
    for name, embedding in read_bundle(folders["preprocess"] / "embeddings.h5")["embeddings"].items():
        bench.record(dataset, "demarcate", f"recall_{name}", _recall(unit_length(embedding), found[name]))


def _recall(points: np.ndarray, found: np.ndarray) -> float:
    shares = []
    for row in np.random.default_rng(0).choice(len(points), _CELLS_CHECKED, replace=False):
        distances = cdist(points[[row]], points)[0]
        shares.append(
            np.mean(distances[found[row]] <= np.partition(distances, found.shape[1])[found.shape[1]])
        )
    return float(np.mean(shares))
