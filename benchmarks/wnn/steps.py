"""CITE-seq, Multiome and mapping with all genes, and few and many cells in batches, through every interface.

Every run of WNN also marks damaged cells and doublets.
"""

from pathlib import Path

import anndata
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
from demarcate.simulate.multimodal import simulate_cite_seq
from demarcate.simulate.tissue import draw_counts, marker_profiles, spelled

USUAL, LARGE, MULTIOME_CELLS = 10_000, 200_000, 4_000
FEATURES_AND_DEPTHS = {"Gene Expression": (36_000, 2_500), "Peaks": (140_000, 9_000)}
_N_TYPES = 12


def measure(bench: Bench) -> None:
    usual = scaling.write_cells(bench, "usual", USUAL, n_genes=20_000, depth=4_000, seed=11)
    _profile_wnn(bench, "usual", usual)
    _profile_mapping(bench)
    _write_multiome(bench.scratch / "multiome.h5")
    multiome = usual | {"samples": [{"sample": "cells", "path": "multiome.h5"}]}
    _profile_wnn(bench, "multiome", multiome, launchers=["snakemake"])
    _profile_batches(bench, "batches", USUAL // 2)
    _profile_batches(bench, "large", LARGE, launchers=["snakemake"], second_core=True)


def _profile_wnn(bench: Bench, name: str, block: Block, **options) -> None:
    stages = {"reading": f"cells = read('{name}.h5')", "method": "wnn(cells, umap=False)"}
    profile(bench, name, block, **options, imports="from demarcate import read, wnn", **stages)


def _profile_batches(bench: Bench, name: str, n_cells: int, **options) -> None:
    """Two batches to correct, a second resolution, a name and a division."""
    shape = {"n_genes": 300, "depth": 200, "batch_effect": 0.25, "seed": 11}
    runs = {f"run{run}": simulate_cite_seq(n_cells // 2, run=run, **shape) for run in (0, 1)}
    cells = anndata.concat(runs, label="batch", merge="same", index_unique="-")
    cells.write_h5ad(bench.scratch / f"{name}.h5ad")
    fit, names = {"resolution": [0.8, 0.4]}, {"names": {1: "First"}, "subcluster": {2: 2}}
    sample = {"sample": name, "path": f"{name}.h5ad", "batch": "batch"}
    profile(
        bench,
        name,
        {"samples": [sample], "analyses": {"wnn": fit | names}},
        **options,
        imports="from anndata import read_h5ad; from demarcate import annotate, markers, wnn",
        reading=f"cells = read_h5ad('{name}.h5ad')",
        method=f"wnn(cells, batch_key='batch', umap=False, **{fit})",
        names=f"annotate(cells, 'cluster', **{names})",
        markers="markers(cells, 'cluster')",
    )


def _profile_mapping(bench: Bench) -> None:
    demarcate.wnn_reference(demarcate.read(bench.scratch / "usual.h5")).save(bench.scratch / "reference.h5")
    query = scaling.write_cells(bench, "query", USUAL, n_genes=20_000, depth=4_000, seed=11, run=1)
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
