"""From a file to domains, by us and by the peers: 84,518 Xenium cells, and mPFC for their accuracy."""

import sys
from pathlib import Path

import numpy as np
from anndata import AnnData

from benchmarks.bench import Bench, peer_bin
from benchmarks.mender.tissues import TISSUES, scores_by_slice
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_spatial

OURS = [sys.executable, "-m", "benchmarks.mender.ours"]
PEERS = ("squidpy", "cellcharter", "banksy")
MOST_CPU_SECONDS = 150
N_DOMAINS = 8


def measure(bench: Bench) -> None:
    cells, truth = TISSUES["mpfc"].read(bench.data)
    for tool, labels in compare(bench, "mpfc", cells, TISSUES["mpfc"].n_domains).items():
        for metric, value in scores_by_slice(cells, truth, labels).mean().items():
            bench.record("mpfc", tool, metric, value)
    folder = bench.data / "cells/vendor/xenium_bone_marrow"
    files = {"path": folder / "cell_feature_matrix.h5", "positions": folder / "centroids.csv.gz"}
    compare(bench, "xenium_bone_marrow", read_spatial(Sample(sample="marrow", **files)), N_DOMAINS)
    merfish = bench.data / "cells/merfish_hypothalamus_181slices.parquet"
    bench.run("merfish_181_slices", "demarcate", [*OURS, merfish, N_DOMAINS, "domains.tsv", "cell_type"])


def compare(bench: Bench, dataset: str, cells: AnnData, n_domains: int) -> dict[str, np.ndarray]:
    """The labels of each tool that finished. All read one h5ad."""
    path, found = bench.scratch / f"{dataset}.h5ad", {}
    AnnData(cells.X, obs=cells.obs[["slice"]], obsm={"spatial": cells.obsm["spatial"]}).write_h5ad(path)
    limited = [
        "sh",
        "-c",
        f'ulimit -t {MOST_CPU_SECONDS}; "$@"; status=$?; [ $status = 0 ] || [ $status = 137 ]',
        "sh",
    ]
    peer = [*limited, peer_bin("mender_peers") / "python", Path(__file__).with_name("peers.py")]
    for tool in ("demarcate", *PEERS):
        out = bench.scratch / f"{dataset}_{tool}.tsv"
        bench.run(dataset, tool, [*(OURS if tool == "demarcate" else [*peer, tool]), path, n_domains, out])
        if out.exists():
            found[tool] = np.loadtxt(out)
        else:
            # The last three rows are its time and memory.
            bench.rows[-3:] = [(*row[:-1], "stopped unfinished: a lower bound") for row in bench.rows[-3:]]
    return found
