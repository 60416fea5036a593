"""Run a peer as its tutorial does, in its own environment: peer.py TOOL CELLS.h5ad N_DOMAINS OUT.tsv."""

import sys

import numpy as np
import scanpy as sc


def log_normalised(cells):
    sc.pp.normalize_total(cells)
    sc.pp.log1p(cells)
    return cells


def cellcharter(cells, n_domains):
    import cellcharter as cc
    import squidpy as sq

    # The tutorial trains scVI here, which takes far longer than all the rest. PCA favours the peer's time.
    sc.pp.pca(log_normalised(cells), n_comps=10)
    sq.gr.spatial_neighbors(cells, library_key="slice", coord_type="generic", delaunay=True)
    cc.gr.remove_long_links(cells)
    cc.gr.aggregate_neighbors(cells, n_layers=3, use_rep="X_pca", sample_key="slice")
    model = cc.tl.Cluster(n_domains, trainer_params={"accelerator": "cpu", "enable_progress_bar": False})
    model.fit(cells)
    return model.predict(cells)


def squidpy(cells, n_domains):
    """Its one flavour that needs no Leiden and takes a number of niches."""
    import squidpy as sq

    sq.gr.spatial_neighbors(log_normalised(cells), library_key="slice", coord_type="generic", delaunay=False)
    sq.gr.calculate_niche(cells, flavor="cellcharter", distance=3, aggregation="mean", n_components=n_domains)
    return cells.obs["cellcharter_niche"]


if __name__ == "__main__":
    tool, path, number, out = sys.argv[1:]
    method = {"cellcharter": cellcharter, "squidpy": squidpy}[tool]
    np.savetxt(out, np.asarray(method(sc.read_h5ad(path), int(number)), int), fmt="%d")
