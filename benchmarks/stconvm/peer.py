"""Run a peer on a Space Ranger folder as its tutorial does: peer.py NAME FOLDER N_DOMAINS OUT.tsv.

This runs in the peers' environment. R's mclust is called through Rscript, which spares the environment rpy2.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scanpy as sc

_MCLUST = (
    "suppressMessages(library(mclust)); set.seed(2020); x <- as.matrix(read.table('embedding.txt')); "
    "cat(Mclust(x, {}, 'EEE', verbose = FALSE)$classification)"
)


def mclust(embedding, n_domains):
    np.savetxt("embedding.txt", embedding)
    command = [Path(sys.executable).with_name("Rscript"), "-e", _MCLUST.format(n_domains)]
    return subprocess.check_output(command, text=True).split()


def graphst(adata, n_domains):
    from GraphST.GraphST import GraphST
    from GraphST.utils import refine_label
    from sklearn.decomposition import PCA

    adata = GraphST(adata, epochs=600).train()
    adata.obs["domain"] = mclust(PCA(20, random_state=42).fit_transform(adata.obsm["emb"]), n_domains)
    return refine_label(adata, 50, key="domain")


def stagate(adata, n_domains):
    import STAGATE_pyG

    sc.pp.highly_variable_genes(adata, flavor="seurat_v3", n_top_genes=3000)
    sc.pp.normalize_total(adata, target_sum=1e4)
    sc.pp.log1p(adata)
    STAGATE_pyG.Cal_Spatial_Net(adata, rad_cutoff=150)
    return mclust(STAGATE_pyG.train_STAGATE(adata, n_epochs=1000).obsm["STAGATE"], n_domains)


def spagcn(adata, n_domains):
    """Without histology: SpaGCN wants the full-resolution image, which these sections come without."""
    from SpaGCN.ez_mode import detect_spatial_domains_ez_mode, spatial_domains_refinement_ez_mode

    grid = adata.obs["array_row"].tolist(), adata.obs["array_col"].tolist()
    pixels = adata.obsm["spatial"].T.tolist()
    labels = detect_spatial_domains_ez_mode(adata, None, *grid, *pixels, n_domains, histology=False)
    return spatial_domains_refinement_ez_mode(adata.obs_names.tolist(), labels, *grid)


def main(name, folder, n_domains, out):
    folder = Path(folder)
    adata = sc.read_10x_h5(folder / "filtered_feature_bc_matrix.h5")
    adata.var_names_make_unique()
    columns = ["in_tissue", "array_row", "array_col", "y", "x"]
    spots = pd.read_csv(folder / "spatial/tissue_positions_list.csv", names=columns, index_col=0)
    adata.obs = spots.loc[adata.obs_names]
    adata.obsm["spatial"] = adata.obs[["x", "y"]].to_numpy(float)
    run = {"graphst": graphst, "stagate": stagate, "spagcn": spagcn}[name]
    np.savetxt(out, np.asarray(run(adata, int(n_domains)), int), fmt="%d")


if __name__ == "__main__":
    main(*sys.argv[1:])
