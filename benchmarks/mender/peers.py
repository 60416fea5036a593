"""Run a peer as its tutorial does, in its own environment: peers.py TOOL CELLS.h5ad N_DOMAINS OUT.tsv."""

import sys

import numpy as np
import scanpy as sc


def log_normalised(cells):
    sc.pp.normalize_total(cells)
    sc.pp.log1p(cells)
    return cells


def banksy(cells, n_domains):
    from banksy.cluster_methods import run_Leiden_partition
    from banksy.embed_banksy import generate_banksy_matrix
    from banksy.initialize_banksy import initialize_banksy
    from banksy_utils.umap_pca import pca_umap

    sc.pp.normalize_total(cells)
    # BANKSY takes one slice, so its tutorial sets several side by side.
    xy = cells.obsm["spatial"]
    xy[:, 0] += 2 * np.ptp(xy[:, 0]) * cells.obs["slice"].cat.codes.to_numpy()
    cells.obs["x"], cells.obs["y"] = xy.T
    plots = dict.fromkeys(("plt_edge_hist", "plt_nbr_weights", "plt_theta"), False)
    model = initialize_banksy(cells, ("x", "y", "spatial"), num_neighbours=15, max_m=1, **plots)
    model, _ = generate_banksy_matrix(cells, model, [0.8], max_m=1, verbose=False)
    pca_umap(model, pca_dims=[20], plt_remaining_var=False, add_umap=False)
    # It takes a resolution and no number. A search would multiply its time, so only small inputs get one.
    resolutions = [0.5] if cells.n_obs > 20_000 else [0.2, 0.35, 0.5, 0.8, 1.2]
    found = run_Leiden_partition(model, resolutions, match_labels=False)[0]["labels"]
    return min((labels.dense for labels in found), key=lambda labels: abs(len(set(labels)) - n_domains))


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
    method = {"banksy": banksy, "cellcharter": cellcharter, "squidpy": squidpy}[tool]
    np.savetxt(out, np.asarray(method(sc.read_h5ad(path), int(number)), int), fmt="%d")
