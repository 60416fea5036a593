"""Cells of one kind, which differ only in depth and by counting noise, beside scanpy's usual analysis.

Leiden divides any graph, so more than one cluster is counted apart from the finding, which is a cluster with
a marker gene. For us that is a row of `markers`. For scanpy, which sees only the genes, it is a gene that is
higher by Wilcoxon's test at an adjusted p under 0.05. Both cluster at a resolution of 0.8.
"""

import warnings

import numpy as np
from anndata import AnnData
from mudata import MuData

import demarcate
from benchmarks.bench import Bench
from demarcate.errors import InputConcern
from demarcate.simulate.tissue import draw_counts, marker_profiles

N_DRAWS, N_CELLS = 20, 1_000
FEATURES_AND_DEPTHS = {"rna": (2_000, 2_000), "prot": (20, 1_000)}


def measure(bench: Bench) -> None:
    warnings.simplefilter("ignore", InputConcern)
    for seed in range(N_DRAWS):
        for tool, analyse in (("demarcate", _ours), ("scanpy", _scanpy)):
            n_clusters, n_markers = analyse(_cells_of_one_kind(np.random.default_rng(seed)), seed)
            figures = {"several_clusters": n_clusters > 1, "n_clusters": n_clusters}
            for metric, value in (figures | {"false_finding": n_markers > 0, "markers": n_markers}).items():
                bench.record("one_kind", tool, metric, value, seed=seed)


def _cells_of_one_kind(rng: np.random.Generator) -> MuData:
    parts = {}
    for name, (n_features, depth) in FEATURES_AND_DEPTHS.items():
        counts = draw_counts(marker_profiles(1, n_features, 1, rng), np.zeros(N_CELLS, int), depth, rng)
        parts[name] = AnnData(counts.astype(np.float32))
        parts[name].var_names = [f"{name}{number}" for number in range(n_features)]
    return MuData(parts)


def _ours(cells: MuData, seed: int) -> tuple[int, int]:
    demarcate.wnn(cells, umap=False, seed=seed)
    markers = demarcate.markers(cells, "cluster", seed=seed)
    return cells.obs["cluster"].nunique(), (markers["modality"] == "rna").sum()


def _scanpy(cells: MuData, seed: int) -> tuple[int, int]:
    import scanpy

    scanpy.pp.normalize_total(rna := cells["rna"])
    scanpy.pp.log1p(rna)
    scanpy.pp.pca(rna, 30, random_state=seed)
    scanpy.pp.neighbors(rna, 20, random_state=seed)
    scanpy.tl.leiden(rna, 0.8, flavor="igraph", n_iterations=2, random_state=seed)
    if (n_clusters := rna.obs["leiden"].nunique()) == 1:
        return 1, 0
    scanpy.tl.rank_genes_groups(rna, "leiden", method="wilcoxon")
    return n_clusters, len(scanpy.get.rank_genes_groups_df(rna, None, pval_cutoff=0.05, log2fc_min=0))
