"""The ablations and the sweep of experiments.yaml, and the evidence that the image path works."""

from pathlib import Path

import numpy as np

import demarcate
from benchmarks.bench import SEEDS, Bench
from benchmarks.stconvm.scored import score_config
from demarcate.analysis.partitions import agreement
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_spatial
from demarcate.methods.stconvm.histology import expression_and_image
from demarcate.methods.stconvm.preprocess import expression_features
from demarcate.methods.stconvm.settings import StconvmSettings
from demarcate.simulate.visium import write_visium


def measure(bench: Bench) -> None:
    _image_only_boundary(bench)
    _full_resolution(bench)
    score_config(bench, Path(__file__).with_suffix(".yaml"), SEEDS[:1])


def _image_only_boundary(bench: Bench) -> None:
    for seed in SEEDS:
        folder = bench.scratch / f"lesion_{seed}"
        truth = write_visium(folder, image_only_boundary=True, seed=seed)
        adata = read_spatial(Sample(sample="lesion", path=folder))
        for tool, use_image in (("demarcate", True), ("demarcate:no_image", False)):
            demarcate.stconvm(adata, n_domains=5, use_image=use_image, denoise=False, seed=seed)
            score = agreement(truth.to_numpy(), adata.obs["stconvm"])["ARI"]
            bench.record("image_only_boundary", tool, "ARI", score, seed=seed)


def _full_resolution(bench: Bench) -> None:
    """HER2ST C2 has no labels, but crops that lie under their own spots must tell of those spots' genes."""
    folder = bench.data / "visium/her2st/C2"
    files = {"path": "C2.tsv.gz", "positions": "C2_selection.tsv", "image": "5714_HE_BT_C2.jpg"}
    adata = read_spatial(Sample(sample="C2", **{key: folder / name for key, name in files.items()}))
    expression = expression_features(adata, StconvmSettings(), 0)[:, 0]
    for tool, shuffled in (("demarcate", False), ("demarcate:misplaced_crops", True)):
        if shuffled:
            adata.obsm["spatial"] = np.random.default_rng(0).permutation(adata.obsm["spatial"])
        image = expression_and_image(adata, StconvmSettings(), 0)["image"]
        design = np.column_stack([np.ones(adata.n_obs), image])
        hat = design @ np.linalg.pinv(design)
        left_out = (expression - hat @ expression) / (1 - np.diag(hat))
        bench.record("her2st/C2", tool, "first_pc_r2_from_image", 1 - (left_out**2).mean() / expression.var())
