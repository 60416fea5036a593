"""CITE-seq, Multiome and mapping with all genes, and a million cells, through every interface."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

import demarcate
from benchmarks.bench import Bench
from benchmarks.configs import Block
from benchmarks.interfaces import profile
from benchmarks.wnn import scaling
from demarcate.io.counts.tenx_h5 import write_10x_h5
from demarcate.simulate.tissue import draw_counts, marker_profiles, spelled

MULTIOME_CELLS = 11_000
FEATURES_AND_DEPTHS = {"Gene Expression": (36_000, 2_500), "Peaks": (140_000, 9_000)}
_N_TYPES = 12


def measure(bench: Bench) -> None:
    usual = scaling.write_cells(bench, "usual", 10_000, n_genes=20_000, depth=4_000, seed=11)
    _profile_wnn(bench, "usual", usual)
    _profile_mapping(bench)
    _write_multiome(bench.scratch / "multiome.h5")
    _profile_wnn(bench, "multiome", {**usual, "samples": [{"sample": "cells", "path": "multiome.h5"}]})
    scaling.run_size(bench, scaling.SIZES[1], (1, 2))
    _profile_wnn(bench, "large", scaling.write_cells(bench, "large", 10**6, n_genes=300, depth=200, seed=11))


def _profile_wnn(bench: Bench, name: str, block: Block) -> None:
    stages = {"reading": f"cells = read('{name}.h5')", "method": "wnn(cells, umap=False)"}
    profile(bench, name, block, imports="from demarcate import read, wnn", **stages)


def _profile_mapping(bench: Bench) -> None:
    demarcate.wnn_reference(demarcate.read(bench.scratch / "usual.h5")).save(bench.scratch / "reference.h5")
    query = scaling.write_cells(bench, "query", 10_000, n_genes=20_000, depth=4_000, seed=11, run=1)
    profile(
        bench,
        "mapping",
        {**query, "analyses": {"wnn_map": {"reference": "reference.h5"}}},
        imports="from demarcate import read, wnn_map",
        reading="cells = read('query.h5')",
        method="wnn_map(cells, 'reference.h5')",
    )


def _write_multiome(path: Path) -> None:
    rng = np.random.default_rng(11)
    types = rng.integers(_N_TYPES, size=MULTIOME_CELLS)
    parts, kinds = [], []
    for kind, (n_features, depth) in FEATURES_AND_DEPTHS.items():
        parts.append(draw_counts(marker_profiles(_N_TYPES, n_features, 4, rng), types, depth, rng))
        kinds += [kind] * n_features
    obs = pd.DataFrame(index=spelled(np.arange(MULTIOME_CELLS), "ACGT", 16))
    var = pd.DataFrame({"feature_types": kinds}).rename(index="feature{}".format)
    write_10x_h5(AnnData(sparse.hstack(parts, format="csr"), obs=obs, var=var), path)
