"""BANKSY as its tutorials run it: peer_banksy.py cells|visium INPUT.h5ad N_DOMAINS OUT.tsv [RESOLUTION]."""

import sys

import numpy as np
import scanpy as sc
from banksy.cluster_methods import run_Leiden_partition
from banksy.embed_banksy import generate_banksy_matrix
from banksy.initialize_banksy import initialize_banksy
from banksy_utils.filter_utils import filter_hvg
from banksy_utils.refine_clusters import refine_once
from banksy_utils.umap_pca import pca_umap

TUTORIALS = {"cells": (15, 1, 0.8), "visium": (6, 0, 0.2)}
"""Neighbours, highest harmonic and weight of the neighbourhood."""
COORDINATES = ("x", "y", "spatial")

kind, path, number, out, *given = sys.argv[1:]
n_neighbours, harmonic, weight = TUTORIALS[kind]
cells = sc.read_h5ad(path)
sc.pp.normalize_total(cells)
if kind == "visium":
    cells = filter_hvg(cells, 2000)[0].copy()
# BANKSY takes one slice, so its tutorial sets several side by side.
xy = cells.obsm["spatial"]
xy[:, 0] += 2 * np.ptp(xy[:, 0]) * cells.obs["slice"].cat.codes.to_numpy()
cells.obs["x"], cells.obs["y"] = xy.T
plots = dict.fromkeys(("plt_edge_hist", "plt_nbr_weights", "plt_theta"), False)
model = initialize_banksy(cells, COORDINATES, num_neighbours=n_neighbours, max_m=harmonic, **plots)
model, _ = generate_banksy_matrix(cells, model, [weight], max_m=harmonic, verbose=False)
pca_umap(model, pca_dims=[20], plt_remaining_var=False, add_umap=False)
# It takes a resolution and no number. A search would multiply its time, so only small inputs get one.
resolutions = [0.5] if cells.n_obs > 20_000 else [0.2, 0.35, 0.5, 0.8, 1.2]
found = run_Leiden_partition(model, list(map(float, given)) or resolutions, match_labels=False)[0]["labels"]
labels = min((labels.dense for labels in found), key=lambda labels: abs(len(set(labels)) - int(number)))
if kind == "visium":
    labels = refine_once(cells, labels, None, COORDINATES)[0]
np.savetxt(out, np.asarray(labels, int), fmt="%d")
